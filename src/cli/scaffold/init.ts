import { lstatSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { usageError } from "../flags.ts";
import { note } from "../output.ts";
import { exampleFiles, installPackages, linkLibrary } from "./examples.ts";
import { PROJECT_FILES } from "./templates.ts";

/** An example that has this file is an application, which imports the library and bundles a page. */
const APPLICATION = join("app", "server.mjs");

function holds(path: string, content: string | Buffer): boolean {
  return (
    statSync(path, { throwIfNoEntry: false })?.isFile() === true &&
    readFileSync(path).equals(Buffer.from(content))
  );
}

/** The first `skillwinch ask` or `run` in an example's README. */
function firstCommand(readme: string | Buffer = ""): string {
  return /^\s*(?:npx )?skillwinch ((?:ask|run) .*[^\\\s])\s*$/m.exec(String(readme))?.[1] ?? "list";
}

/** Adds the files that are missing, so it is safe in a folder that is in use, and safe to repeat. */
export function initProject(dir: string, example?: string) {
  const files: Record<string, string | Buffer> = {
    ...PROJECT_FILES,
    ...(example !== undefined && exampleFiles(example)),
  };
  if (statSync(dir, { throwIfNoEntry: false })?.isDirectory() === false)
    throw usageError(`${dir} is a file, not a folder.`);
  mkdirSync(join(dir, "skills"), { recursive: true });

  const created: string[] = [];
  const kept: string[] = [];
  for (const [name, content] of Object.entries(files)) {
    const path = join(dir, name);
    if (!lstatSync(path, { throwIfNoEntry: false })) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content, { flag: "wx" });
      created.push(name);
    } else if (!holds(path, content)) kept.push(name);
  }
  const start = APPLICATION in files ? `node ${APPLICATION}` : undefined;
  if (start) linkLibrary(dir);

  const warnings: string[] = [];
  if (kept.includes(".gitignore") && !readFileSync(join(dir, ".gitignore"), "utf8").includes(".skillwinch")) {
    warnings.push("Add .skillwinch/ and .env to your .gitignore: they hold your runs and your keys.");
  }
  for (const name of Object.keys(files)) {
    if (basename(name) !== "package.json" || kept.includes(name)) continue;
    note(`Installing the packages of ${dirname(name)}…`);
    // A bundler's program is an optional dependency of its package.
    const warning = installPackages(join(dir, dirname(name)), {
      optional: dirname(name) === dirname(APPLICATION),
    });
    if (warning) warnings.push(warning);
  }
  return {
    dir,
    created,
    kept,
    warnings,
    start,
    next: example ? firstCommand(files["README.md"]) : "new NAME",
  };
}
