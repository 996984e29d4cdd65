// Runs the suites that depend most on the version of Node.js, on Node.js 24.
import { spawnSync } from "node:child_process";
import { modernNode } from "./modern-node.ts";

const SUITES = ["src/sandbox", "test/cli-runs.test.ts", "test/package.test.ts"];
// It spends its time in Python.
const LEFT_OUT = "--exclude=src/sandbox/python.test.ts";

const { node, env } = modernNode();
const args = ["node_modules/vitest/vitest.mjs", "run", ...SUITES, LEFT_OUT, ...process.argv.slice(2)];
process.exit(spawnSync(node, args, { stdio: "inherit", env }).status ?? 1);
