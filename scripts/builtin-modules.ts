import type { Plugin } from "rolldown";

/** Only these are code for certain. A line further down may be part of a template's text. */
const LEADING_IMPORTS = /^(?:#!.*\n)?(?:import .*\n)+/;
const BUILTIN_IMPORT = /^import (.+) from ("node:[\w/]+");$/gm;

function asConstants(_line: string, clause: string, module: string): string {
  const patterns =
    clause
      .replace("* as ", "")
      .replaceAll(" as ", ": ")
      .match(/\{.*\}|[\w$]+/g) ?? [];
  return `const ${patterns.map((pattern) => `${pattern} = process.getBuiltinModule(${module})`).join(", ")};`;
}

/**
 * Importing one of Node's own modules works out every export, and so loads its lazy parts, such as all of `fetch`
 * for `node:http`. `process.getBuiltinModule` doesn't. Each line keeps its number, so the source maps stay true.
 */
export function withoutBuiltinImports(chunk: string): string {
  return chunk.replace(LEADING_IMPORTS, (imports) => imports.replace(BUILTIN_IMPORT, asConstants));
}

export const builtinsWithoutImports: Plugin = {
  name: "builtins-without-imports",
  renderChunk: (code) => ({ code: withoutBuiltinImports(code), map: null }),
};
