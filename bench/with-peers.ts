// Runs a benchmark on Node.js 24, which some peers need, after installing whatever is missing.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { bundle } from "../scripts/bundle.ts";
import { modernNode } from "../scripts/modern-node.ts";

const { node, env } = modernNode();
const peers = join(import.meta.dirname, "peers");
if (!existsSync(join(peers, "node_modules", ".package-lock.json"))) {
  console.error("Installing the peers. One of them may compile SQLite, which takes minutes…");
  const prefix = dirname(dirname(node));
  const headers = existsSync(join(prefix, "include", "node")) ? { npm_config_nodedir: prefix } : {};
  execFileSync("npm", ["ci", "--no-audit", "--no-fund"], {
    cwd: peers,
    env: { ...env, ...headers },
    stdio: ["ignore", 2, 2],
  });
}
await bundle();
process.exit(
  spawnSync(node, ["--experimental-transform-types", "--no-warnings", ...process.argv.slice(2)], {
    stdio: "inherit",
    env,
  }).status ?? 1,
);
