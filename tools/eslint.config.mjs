// The scripts of one folder are joined into one before they run, so each may use what the others declare.

import { readdirSync, readFileSync } from "node:fs";
import js from "@eslint/js";
import globals from "globals";

const DECLARED = /^(?:async )?(?:const|let|function) (\w+)/gm;

function joined(folder) {
  const sources = readdirSync(folder).filter((name) => name.endsWith(".js")).map((name) => readFileSync(`${folder}/${name}`, "utf8"));
  const names = sources.flatMap((source) => [...source.matchAll(DECLARED)].map((match) => match[1]));
  const uses = (name) => sources.join().match(new RegExp(`\\b${name}\\b`, "g")).length - 1;
  return {
    files: [`${folder}/*.js`],
    languageOptions: { globals: { ...globals.browser, ...Object.fromEntries(names.map((name) => [name, "writable"])) } },
    rules: {
      eqeqeq: ["error", "smart"],
      "no-var": "error",
      "no-redeclare": ["error", { builtinGlobals: false }],
      "no-unused-vars": ["error", { varsIgnorePattern: `^(${names.filter(uses).join("|")})$` }],
    },
  };
}

export default [js.configs.recommended, joined("cardgate/capture/page"), joined("cardgate/report/assets")];
