import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, resolve } from "node:path";
import { build, type InputOptions, type OutputOptions, type Plugin } from "rolldown";
import { fileNameOf, LAZY_LIBRARIES } from "../src/base/libraries.ts";
import { builtinsWithoutImports } from "./builtin-modules.ts";
import { writeNotices } from "./notices.ts";
import { dropLibrarySources } from "./source-maps.ts";
import { bundleStudio } from "./studio.ts";

const { dependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const INSTALLED = Object.keys({ ...dependencies, ...peerDependencies });
const GUEST = "src/sandbox/guest/node";

/**
 * Development dependencies go into the bundle, where they load faster and take less room. A library
 * that faces the network or opens archives is never one, since audits and overrides can't reach a bundle.
 * Gives the paths of the sources that went in.
 */
async function bundleForNode(input: InputOptions, output: OutputOptions): Promise<string[]> {
  const built = await build({
    platform: "node",
    external: (id) => INSTALLED.some((name) => id === name || id.startsWith(`${name}/`)),
    // The `paths` in tsconfig.json are for the examples alone.
    tsconfig: false,
    // `define` drops the AMD branch of UMD modules, whose imports an application's bundler would try to find.
    transform: { target: "node20", define: { define: "undefined" } },
    checks: { pluginTimings: false },
    ...input,
    output: { comments: { jsdoc: false, legal: false }, ...output },
  });
  return built.output.flatMap((file) => (file.type === "chunk" ? file.moduleIds : []));
}

/** Entry points whose code is given here, by the name of the file that each becomes. */
function written(modules: Record<string, string>, extension: string): InputOptions {
  const pathOf = (name: string) => resolve(`${name}.${extension}`);
  const code = new Map(Object.entries(modules).map(([name, text]) => [pathOf(name), text]));
  const plugin: Plugin = {
    name: "written-entries",
    resolveId: (id) => (code.has(id) ? id : undefined),
    load: (id) => code.get(id),
  };
  return {
    input: Object.fromEntries(Object.keys(modules).map((name) => [name, pathOf(name)])),
    plugins: [plugin],
  };
}

/** A module of all the helpers that the transpiler's output may call. As a package, they take 2 MB on disk. */
function transpilerHelpers(): string {
  const folder = "./node_modules/@oxc-project/runtime/src/helpers/esm";
  return readdirSync(folder)
    .flatMap((file) => /^(\w+)\.js$/.exec(file)?.[1] ?? [])
    .map((name) => `export { default as ${name} } from "${folder}/${name}.js";`)
    .join("\n");
}

/** Node.js pays for each file that it loads, so a module and all that it always needs make one chunk. */
const CHUNKS = [
  { name: "core", test: /coordinator[\\/]skillwinch\.ts$/, priority: 3 },
  { name: "agent", test: /src[\\/]agent[\\/]agent\.ts$/, priority: 2 },
  { name: "program", test: /cli[\\/]program\.ts$/, priority: 1 },
];

export async function bundle(): Promise<void> {
  for (const folder of ["dist/chunks", "dist/libraries"]) rmSync(folder, { recursive: true, force: true });
  const libraries = LAZY_LIBRARIES.map((name) => [fileNameOf(name), `module.exports = require("${name}");`]);
  const sources = await Promise.all([
    bundleForNode(
      {
        input: {
          index: "src/index.ts",
          http: "src/http.ts",
          testing: "src/testing.ts",
          cli: "src/cli/main.ts",
        },
        plugins: [dropLibrarySources, builtinsWithoutImports],
      },
      {
        dir: "dist",
        chunkFileNames: "chunks/[name]-[hash].js",
        codeSplitting: { groups: CHUNKS },
        sourcemap: true,
      },
    ),
    bundleForNode(written(Object.fromEntries(libraries), "cjs"), {
      dir: "dist/libraries",
      format: "cjs",
      entryFileNames: "[name].cjs",
      chunkFileNames: "shared-[hash].cjs",
    }),
    ...Object.entries({ node: "main", "hooks-thread": "hooks-thread" }).map(([name, source]) =>
      bundleForNode(
        { input: `${GUEST}/${source}.ts`, plugins: [dropLibrarySources] },
        { file: `dist/guest/${name}.mjs`, codeSplitting: false, sourcemap: true },
      ),
    ),
    bundleForNode(
      { input: "src/router/encoder/thread.ts" },
      { file: "dist/encoder-thread.mjs", codeSplitting: false },
    ),
    bundleForNode(
      { input: "src/workspace/after-kill.ts" },
      { file: "dist/after-kill.mjs", codeSplitting: false },
    ),
    bundleForNode(written({ helpers: transpilerHelpers() }, "mjs"), {
      file: "dist/guest/transpiler-helpers.cjs",
      format: "cjs",
    }),
    // Temporal's worker bundles this again for its own sandbox, where Node's modules are forbidden.
    bundleForNode({ input: "src/engine/temporal/workflow.ts" }, { file: "dist/workflow.js" }),
    // Node.js 20 preloads only CommonJS without starting its module loader.
    ...readdirSync(`${GUEST}/scripts`).map((file) =>
      bundleForNode(
        { input: `${GUEST}/scripts/${file}` },
        { file: `dist/guest/${basename(file, ".ts")}.cjs`, format: "cjs", codeSplitting: false },
      ),
    ),
    bundleStudio(),
  ]);
  for (const folder of ["python", "bin"])
    cpSync(`src/sandbox/guest/${folder}`, `dist/guest/${folder}`, { recursive: true });
  writeNotices(sources.flat());
}
