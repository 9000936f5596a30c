import { fileURLToPath } from "node:url";
import { init } from "../../host/web/dist/library/index.js";

await init();

export * from "../../host/web/dist/library/index.js";

export const ENDLESS = "while :; do :; done";

export function projectPath(relative) {
  return fileURLToPath(new URL(`../../${relative}`, import.meta.url));
}
