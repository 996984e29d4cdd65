import { spawnSync } from "node:child_process";
import { lstatSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { packagePath } from "../../base/package.ts";
import { usageError } from "../flags.ts";

/** What running an example in place leaves behind. */
const LEFTOVERS = new Set(["node_modules", ".skillwinch", ".env", "__pycache__", ".venv"]);
const INSTALL = "npm install --ignore-scripts --no-audit --no-fund";

function* filesUnder(root: string, folder = ""): Generator<[string, Buffer]> {
  for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
    if (LEFTOVERS.has(entry.name)) continue;
    const path = join(folder, entry.name);
    if (entry.isDirectory()) yield* filesUnder(root, path);
    else yield [path, readFileSync(join(root, path))];
  }
}

export function exampleFiles(name: string): Record<string, Buffer> {
  const entries = readdirSync(packagePath("examples"), { withFileTypes: true });
  const names = entries.filter((entry) => entry.isDirectory()).map((entry) => entry.name);
  if (!names.includes(name))
    throw usageError(`There is no example "${name}". Choose from: ${names.join(", ")}.`);
  return Object.fromEntries(filesUnder(packagePath("examples", name)));
}

/** Lets an example's application import the Skillwinch that made it, unless the project has its own. */
export function linkLibrary(dir: string): void {
  for (let folder = dir; ; folder = dirname(folder)) {
    if (lstatSync(join(folder, "node_modules/skillwinch"), { throwIfNoEntry: false })) return;
    if (folder === dirname(folder)) break;
  }
  mkdirSync(join(dir, "node_modules"), { recursive: true });
  symlinkSync(packagePath(), join(dir, "node_modules/skillwinch"), "junction");
}

/** Installs what a folder's package.json lists. Gives a warning if that fails, since much runs without. */
export function installPackages(dir: string, { optional = false } = {}): string | undefined {
  const command = optional ? INSTALL : `${INSTALL} --omit=optional`;
  // npm is a .cmd file on Windows, which only a shell starts.
  const { status, stderr } = spawnSync(`${command} --global=false`, {
    cwd: dir,
    shell: true,
    encoding: "utf8",
    timeout: 300_000,
  });
  if (status === 0) return undefined;
  const cause = stderr?.split("\n").find((line) => /error|not found/i.test(line)) ?? "npm didn't finish";
  return `Couldn't install the packages (${cause.trim()}). In ${dir}, run: ${command}`;
}
