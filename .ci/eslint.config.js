"use strict";

const js = require("@eslint/js");
const globals = require("globals");

// .ci/lint runs ESLint from the repository's root, which is where these patterns start.
module.exports = [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["src/**"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { ignores: ["src/**"], languageOptions: { sourceType: "commonjs", globals: globals.node } },
];
