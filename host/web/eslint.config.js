// `dev lint` runs this from the project's root, so that it reaches tests/web too.
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: ["host/web/dist"] },
  js.configs.recommended,
  {
    files: ["**/*.{ts,mts}"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/explicit-module-boundary-types": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "A script's text must never be read as markup.",
        })),
      ],
    },
  },
  { files: ["**/*.{js,mjs}"], languageOptions: { globals: globals.nodeBuiltin } },
  { files: ["tests/web/{browser,playground.test}.mjs"], languageOptions: { globals: globals.browser } },
);
