// An example as a reader of its README meets it.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { npmEnv, skillwinch } from "../support/command.ts";
import { tempFolder } from "../support/folders.ts";
import { EXAMPLES } from "./project.ts";

/** The example's folder as a plain copy, with no `init`. */
export function copyOf(name: string): string {
  const dir = tempFolder({});
  const filter = (path: string) => !/(node_modules|\.skillwinch)$/.test(path);
  cpSync(join(EXAMPLES, name), dir, { recursive: true, filter });
  return dir;
}

/** Runs the README's commands, but for `eval`, and gives their results. RUN is the latest run. */
export async function runReadme(
  dir: string,
  command = (args: string[]) => skillwinch(dir, args, { env: npmEnv() }),
) {
  const readme = readFileSync(join(dir, "README.md"), "utf8");
  const results = [];
  for (const [line] of readme.matchAll(/(?<=^skillwinch )(?!eval)(?:"[^"]*"|'[^']*'|[^\n"'#])+/gm)) {
    const run = results.findLast(({ run_id }) => run_id)?.run_id;
    const args = line
      .match(/"[^"]*"|'[^']*'|\S+/g)
      .map((word) => (word === "RUN" ? run : word.replace(/^["']|["']$/g, "")));
    const ended = await command([...args, "--json"]);
    expect(ended, line).toMatchObject({ status: 0 });
    results.push(JSON.parse(ended.stdout));
  }
  return results;
}
