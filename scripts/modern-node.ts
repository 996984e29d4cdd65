import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";

function findOrInstall(): string {
  if (Number.parseInt(process.versions.node, 10) >= 24) return process.execPath;
  const prefix = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "skillwinch", "node24");
  const node = join(prefix, "bin", "node");
  if (existsSync(node)) return node;
  console.error("This needs Node.js 24 or later. Installing it with micromamba…");
  const channel = ["--override-channels", "-c", "conda-forge"];
  execFileSync("micromamba", ["create", "-y", "-q", "-p", prefix, ...channel, "nodejs=24"], {
    stdio: ["ignore", 2, 2],
  });
  return node;
}

/** Node.js 24 or later, and variables under which `node` and `npm` mean that one. */
export function modernNode(): { node: string; env: NodeJS.ProcessEnv } {
  const node = findOrInstall();
  return { node, env: { ...process.env, PATH: `${dirname(node)}${delimiter}${process.env.PATH}` } };
}
