// serve.js [PORT]
import { serve } from "./server.js";

const port = process.argv[2] ?? "8000";
try {
  console.log(`The playground is at ${(await serve(Number(port))).url}`);
} catch (error) {
  console.error(`cannot serve on port ${port}: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
