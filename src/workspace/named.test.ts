import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { skillFile } from "../../test/support/agent.ts";
import { tempFolder } from "../../test/support/folders.ts";
import { openInstance } from "../../test/support/instance.ts";
import { lacks } from "../../test/support/programs.ts";
import { kindsOf, scratch } from "../../test/support/workspace.ts";
import { sha256 } from "../base/hash.ts";
import type { Workspace } from "./types.ts";

const noGit = lacks("git", "apt install git");
const bash = (cwd: string, script: string) => execFileSync("bash", ["-ec", script], { cwd, stdio: "pipe" });
const command = (workspace: Workspace, script: string) =>
  workspace.track(async () => bash(workspace.mount.host, script));

/** Leaves the workspace as a kill in the middle of the command would. */
async function cutOffIn(workspace: Workspace, script: string): Promise<void> {
  await new Promise((ran) => workspace.track(() => new Promise(ran)));
  bash(workspace.mount.host, script);
  // The heartbeat goes on for as long as the command does.
  await sleep(60);
  await workspace.close();
}

describe("the user's folder as a workspace", () => {
  it("gives what changed while the step worked, and never copies .env or the state folder", async () => {
    const { folder, home, files, open } = scratch({
      "a.txt": "one",
      "b.txt": "two",
      "sub/.env.local": "KEY=1",
      "node_modules/x/i.js": "x",
      ".git/HEAD": "h",
    });
    const workspace = open();
    await workspace.write("a.txt", "ONE");
    await command(workspace, "rm b.txt; mkdir new; echo > new/c; rm -r node_modules");
    const captured = await workspace.capture();
    expect(kindsOf(captured)).toEqual({
      "a.txt": "changed",
      "b.txt": "deleted",
      new: "added",
      "new/c": "added",
    });
    expect(captured?.left_out).toEqual([".git", ".skillwinch", "node_modules", "sub/.env.local"]);
    expect(readFileSync(await files.pathOf(sha256("two")), "utf8")).toBe("two");
    await workspace.close();
    const kept = readdirSync(join(home, "workspaces"), { recursive: true }).join();
    expect([sha256("ONE"), sha256("one"), sha256("KEY=1")].map((hash) => kept.includes(hash))).toEqual([
      true,
      false,
      false,
    ]);

    writeFileSync(join(folder, "a.txt"), "the user's, while the run waited");
    const later = open();
    await later.write("d.txt", "d");
    expect(kindsOf(await later.capture())).toEqual({ "d.txt": "added" });
    await later.close();
  });

  it("gives each change once to the steps of a run that work side by side", async () => {
    const { open } = scratch();
    const [one, two] = [open(), open()];
    await one.write("a", "1");
    await two.prepare();
    expect(kindsOf(await two.capture())).toEqual({ a: "added" });
    await two.close();
    await one.write("b", "2");
    expect(kindsOf(await one.capture())).toEqual({ b: "added" });
    await one.close();
  });

  it("counts what a command wrote between the last heartbeat and a kill as the run's own", async () => {
    const { folder, home, open } = scratch();
    const cutOff = open();
    await cutOff.write("notes.txt", "1");
    await cutOffIn(cutOff, "echo 2 >> notes.txt");
    const state = readdirSync(home, { recursive: true, encoding: "utf8" });
    const beatAt = (statSync(join(folder, "notes.txt")).ctimeMs - 30) / 1000;
    utimesSync(join(home, state.find((path) => path.endsWith("alive")) ?? ""), beatAt, beatAt);
    const next = open();
    const changes = (await next.capture())?.changes;
    expect(changes?.map(({ path, conflict }) => [path, conflict])).toEqual([["notes.txt", undefined]]);
    await next.close();
  });

  it("keeps a change its own through a second kill, unless the user has changed the file since", async () => {
    const { folder, open } = scratch();
    const first = open();
    for (const path of ["more/a.txt", "edited.txt"]) await first.write(path, "1");
    await first.close();
    const second = open();
    await second.write("b.txt", "2");
    await second.close();
    writeFileSync(join(folder, "edited.txt"), "the user's");
    const third = open();
    const changes = (await third.capture())?.changes ?? [];
    expect(changes.filter(({ conflict }) => !conflict).map(({ path }) => path)).toEqual([
      "b.txt",
      "more",
      "more/a.txt",
    ]);
    await third.close();
  });

  it("gives a cut-off step's changes to the next, without what the user did afterwards", async () => {
    const { folder, open } = scratch({
      "turn.txt": "1",
      "user.txt": "1",
      "both.txt": "1",
      "sub/gone.txt": "1",
      "dir/x": "1",
    });
    const cutOff = open();
    await cutOff.write("both.txt", "2");
    bash(folder, "echo 0 > before.txt");
    await cutOffIn(cutOff, "echo 2 > turn.txt; rm sub/gone.txt");
    const lastEventAt = Date.now();
    await sleep(400);
    bash(folder, "echo 3 > user.txt; echo 3 > both.txt; echo 3 > mine.txt; mv dir moved");
    const next = open({ lastEventAt });
    await next.write("next.txt", "4");
    const { changes = [] } = (await next.capture()) ?? {};
    expect(changes.filter(({ conflict }) => !conflict).map(({ path }) => path)).toEqual([
      "next.txt",
      "sub/gone.txt",
      "turn.txt",
    ]);
    expect(changes.find(({ path }) => path === "both.txt")?.conflict).toBe(true);
    expect(changes.filter(({ path }) => /user|mine|before/.test(path))).toEqual([]);
    await next.close();
    expect(await open().capture()).toBeUndefined();
  });

  it("sets aside what a cut-off command made, but not what the user made afterwards", async () => {
    const { folder, open } = scratch();
    const cutOff = open();
    await cutOffIn(cutOff, "mkdir skills; echo > skills/SKILL.md");
    const lastEventAt = Date.now();
    await sleep(400);
    bash(folder, "echo > skillwinch.yaml");
    const next = open({ lastEventAt });
    await next.prepare();
    expect(readdirSync(folder)).toEqual([".skillwinch", "skillwinch.yaml"]);
    expect(next.takeReports()).toEqual([expect.stringMatching(/^skills is a folder of trusted skills/)]);
    await next.close();
  });

  it.skipIf(noGit)(
    "sets aside what a command adds to the user's repository while it still runs",
    async () => {
      const { folder, open } = scratch();
      bash(folder, "git init -q .; rm -r .git/hooks");
      const workspace = open();
      const planted = [".git/commondir", ".git/hooks"];
      await workspace.track(async () => {
        bash(folder, "mkdir hooks; echo > hooks/pre-commit; mv hooks .git; echo ../other > .git/commondir");
        await vi.waitFor(
          () => expect(planted.filter((path) => existsSync(join(folder, path)))).toEqual([]),
          10_000,
        );
      });
      expect(
        workspace
          .takeReports()
          .map((report) => report.split(" ")[0])
          .sort(),
      ).toEqual(planted);
      await workspace.close();
    },
  );

  it.for([
    ["the project's own state folder", (folder: string) => ({ home: join(folder, ".skillwinch") })],
    ["the state folder of another project", () => ({ home: tempFolder() })],
  ] as const)(
    "sets aside a cut-off command's settings and skills before they are loaded, with %s",
    async ([, where]) => {
      const { folder, open } = scratch();
      const running = openInstance({ projectDir: folder, skills: undefined });
      const warned = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
      onTestFinished(() => warned.mockRestore());
      await cutOffIn(open(where(folder)), "echo 'home: elsewhere' > skillwinch.yaml");
      expect(openInstance({ projectDir: folder, skills: undefined }).settings.home).toBe(
        join(folder, ".skillwinch"),
      );

      const skill = JSON.stringify(skillFile("planted", "Hi."));
      await cutOffIn(
        open({ ...where(folder), runId: "r2" }),
        `mkdir -p skills/planted; printf %b ${skill} > skills/planted/SKILL.md`,
      );
      await expect(running.call("planted")).rejects.toMatchObject({ code: "SKILL_NOT_FOUND" });
      expect(warned.mock.calls.map(([report]) => String(report).split(" ")[0])).toEqual([
        "skillwinch.yaml",
        "skills",
      ]);
    },
  );

  it.skipIf(noGit)(
    "closes keys, state, settings, trusted skills and git's hooks to tools and sandboxes",
    async () => {
      const { folder, open } = scratch({
        "keys.txt": "K=1",
        "skillwinch.yaml": "",
        "skills/a/SKILL.md": "a",
      });
      bash(
        folder,
        `ln -s keys.txt .env; git init -q .; git config core.hooksPath .githooks; ln -s skills alias
      git init -q --separate-git-dir=store nested; mkdir .githooks`,
      );
      const workspace = open();
      await workspace.prepare();
      const { hidden, readOnly } = workspace.restrictions();
      const named = (paths: string[]) => paths.map((path) => relative(folder, path)).sort();
      expect(named(hidden)).toEqual([".skillwinch", "keys.txt"]);
      expect(named(readOnly)).toEqual([
        ".git/config",
        ".git/hooks",
        ".githooks",
        "nested/.git",
        "skills",
        "skillwinch.yaml",
        "store/config",
        "store/hooks",
      ]);
      for (const path of [".env", "keys.txt", "deep/.env.local", ".skillwinch/workspaces"])
        await expect(workspace.read(path), path).rejects.toThrow("can't be read");
      for (const path of [
        ...named(readOnly),
        "alias/b/SKILL.md",
        "workflows/w.yaml",
        "x/.git/hooks/pre-commit",
        "x/.git",
        "skillwinch.lock",
      ])
        await expect(workspace.write(path, "x"), path).rejects.toThrow("can't be changed");
      expect(await workspace.read("alias/a/SKILL.md")).toEqual({ data: Buffer.from("a") });
      await workspace.close();
    },
  );

  it.skipIf(noGit)(
    "sets aside what a command makes of those, and lets a plain new repository stay",
    async () => {
      const { folder, open } = scratch({ "app/.env": "K=1" });
      bash(folder, "git init -q old");
      rmSync(join(folder, "old/.git/hooks"), { recursive: true });
      const workspace = open();
      await command(
        workspace,
        `mv app moved; git init -q plain; git init -q odd; git -C odd config core.pager less
      mkdir workflows old/.git/hooks; echo > old/.git/hooks/pre-commit; echo > skillwinch.yaml; echo > .env`,
      );
      const reports = workspace.takeReports();
      expect(reports.map((report) => report.split(" ")[0]).sort()).toEqual([
        ".env",
        "odd/.git/config",
        "old/.git/hooks",
        "skillwinch.yaml",
        "workflows",
      ]);
      for (const report of reports) expect(existsSync(/moved to (.*)\.$/.exec(report)?.[1] ?? "")).toBe(true);
      expect(
        ["moved/.env", "plain/.git/config", "workflows"].map((path) => existsSync(join(folder, path))),
      ).toEqual([true, true, false]);

      bash(folder, "echo > moved/.env.local");
      expect(workspace.restrictions().hidden).toContain(join(folder, "moved/.env.local"));
      await command(workspace, "git -C plain config core.pager less");
      expect(workspace.takeReports()).toEqual([expect.stringMatching(/^plain\/.git\/config /)]);
      await workspace.close();
    },
  );
});
