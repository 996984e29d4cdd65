import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { copyOf, runReadme } from "../examples/as-a-user.ts";
import { calls, read, sh, using } from "../support/agent.ts";
import { cleanEnv, skillwinch } from "../support/command.ts";
import { tempFolder, writeFiles } from "../support/folders.ts";
import { lacks } from "../support/programs.ts";
import { scenario, shown } from "./scenario.ts";

const missing = lacks("bwrap", "apt install bubblewrap") || lacks("git", "apt install git");

test.skipIf(missing)("a failing test in a repository is found and fixed, and the fix is undone", async () => {
  const dir = tempFolder();
  const project = join(dir, "project");
  const inProject = { cwd: project, env: cleanEnv(dir), encoding: "utf8" } as const;
  const git = (...args: string[]) => execFileSync("git", args, inProject);
  const testsPass = () => spawnSync(process.execPath, ["--test"], inProject).status === 0;
  const { next } = (await skillwinch(dir, ["init", ".", "--example", "coding", "--json"])).json();
  const request = "Find out why the tests fail, and fix it";
  expect(next).toContain(`ask "${request}" --workspace project`);
  git("init", "-q");
  git("add", ".");
  git("-c", "user.name=Ann", "-c", "user.email=ann@example.com", "commit", "-qm", "Split bills");
  writeFiles(project, { "notes.txt": "Mine, and not committed." });
  expect(testsPass()).toBe(false);

  const answer = "One person too many paid a spare cent. I mended src/bill.mjs, and the tests pass.";
  const { json, requests } = await scenario(dir, [
    sh("node --test"),
    calls(read("src/bill.mjs"), sh("git log --format=%s")),
    using("edit_file", { path: "src/bill.mjs", old_text: "index <= spare", new_text: "index < spare" }),
    sh("node --test | tee tests.log"),
    { text: answer },
  ]);
  const run = await json("ask", request, "--workspace", "project");
  expect(run).toMatchObject({ status: "success", answer });
  expect(shown(requests[0])).toMatch(/Find the cause before.*Money is a whole number of cents/s);
  expect(requests.at(-1).results).toEqual([
    expect.stringMatching(/the shares add up.*fail 1/s),
    expect.stringContaining("index <= spare"),
    "Split bills",
    expect.stringContaining("src/bill.mjs"),
    expect.stringMatching(/pass 2.*fail 0/s),
  ]);
  expect(testsPass()).toBe(true);

  const { changes, diff } = await json("changes", run.run_id);
  expect(changes.map(({ path }) => path)).toEqual(["src/bill.mjs", "tests.log"]);
  expect(diff).toMatch(/^-.*index <= spare.*\n\+.*index < spare/m);

  expect(await json("undo", run.run_id)).toMatchObject({ conflicts: [] });
  expect([git("status", "--porcelain"), testsPass()]).toEqual(["?? notes.txt\n", false]);
});

test.skipIf(missing)("the README's commands run in a copy that init never saw", async () => {
  const dir = copyOf("coding");
  const { start } = await scenario(dir, [
    using("edit_file", { path: "src/bill.mjs", old_text: "index <= spare", new_text: "index < spare" }),
    sh("node --test"),
    { text: "Mended." },
  ]);
  const [run, { diff }, undone] = await runReadme(dir, (args) => start(...args).ended);
  expect([run.answer, undone.conflicts]).toEqual(["Mended.", []]);
  expect(diff).toMatch(/^\+.*index < spare/m);
  expect(readFileSync(join(dir, "project/src/bill.mjs"), "utf8")).toContain("index <= spare");
});
