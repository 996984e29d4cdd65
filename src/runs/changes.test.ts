import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { agentWith, read, results, sh, skillFile, using, write } from "../../test/support/agent.ts";
import { tempFolder, writeFiles } from "../../test/support/folders.ts";
import { openServer } from "../../test/support/http.ts";
import { lacks } from "../../test/support/programs.ts";
import { storedBytes } from "../../test/support/stored-bytes.ts";
import { type ScriptedParts, scriptedModel } from "../testing.ts";

const SECRET = "correct-horse-battery";
/** Makes the given tool calls, and then waits in a model call for its kill. */
const KILLED_TURN = `
import { createSkillwinch } from ${JSON.stringify(new URL("../index.ts", import.meta.url).href)};
import { scriptedModel } from ${JSON.stringify(new URL("../testing.ts", import.meta.url).href)};
const [projectDir, workspace, calls] = process.argv.slice(1);
const hang = () => new Promise(() => setInterval(() => console.log("working"), 20));
const model = scriptedModel([...JSON.parse(calls), hang]);
await createSkillwinch({ projectDir, skills: ["skills"], env: { PW: "${SECRET}" }, model }).ask("/helper do it", { workspace, runId: "killed" });`;

function startTurn(projectDir: string, workspace: string, ...calls: object[]) {
  const flags = ["--import", "tsx", "--input-type=module", "-e", KILLED_TURN];
  const child = spawn(process.execPath, [...flags, projectDir, workspace, JSON.stringify(calls)]);
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

const textsIn = (folder: string) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));

describe.skipIf(lacks("bwrap", "apt install bubblewrap"))("changes and undo", () => {
  it("show and put back a turn in the user's folder, and tell the thread's next turn", async () => {
    const workspace = tempFolder({ "a.txt": "one\ntwo\n", "b.txt": "b", "node_modules/x": "" });
    const command = sh("echo B > b.txt; mkdir new; printf '\\0' > new/c.bin");
    const { winch, ask, model } = agentWith([
      write("a.txt", "one\n2\n"),
      command,
      "Done.",
      "Hello.",
      "Noted.",
    ]);
    const turn = (request?: string) => ask({ workspace, thread: "t" }, request);
    const [first, second] = [await turn(), await turn("hello")];
    const { diff, ...listed } = await winch.changes(first.run_id);
    expect(listed).toEqual({
      changes: [
        { path: "a.txt", kind: "changed" },
        { path: "b.txt", kind: "changed" },
        { path: "new/c.bin", kind: "added" },
      ],
      folder: workspace,
      left_out: ["node_modules"],
    });
    expect(diff).toContain("--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n");
    expect(diff).toContain("new/c.bin is not shown: 0 bytes before, 1 after");

    writeFileSync(join(workspace, "b.txt"), "mine");
    await expect(winch.undo(first.run_id, { remote: true })).rejects.toMatchObject({ code: "FORBIDDEN" });
    expect(await winch.undo(first.run_id)).toEqual({
      restored: ["a.txt", "new/c.bin"],
      conflicts: ["b.txt"],
      kept: expect.stringContaining(winch.settings.home),
    });
    expect(readdirSync(workspace)).toEqual(["a.txt", "b.txt", "node_modules"]);
    expect(readFileSync(join(workspace, "a.txt"), "utf8")).toBe("one\ntwo\n");
    expect((await winch.changes(second.run_id)).changes).toEqual([]);
    expect(await winch.undo(first.run_id)).toEqual({ restored: [], conflicts: ["b.txt"] });
    await turn("and now?");
    expect(JSON.stringify(model.requests.at(-1)?.messages.at(-1))).toContain("new/c.bin");

    await winch.deleteRuns({ runId: first.run_id });
    expect(readdirSync(join(winch.settings.home, "workspaces"))).toEqual([]);
  });

  it("leave what the user changes between a turn's tool calls", async () => {
    const workspace = tempFolder({ a: "old", b: "old", c: "old", d: "old", gone: "old" });
    const meanwhile = (files: Record<string, string>, reply: ScriptedParts | string) => () => {
      writeFiles(workspace, files);
      rmSync(join(workspace, "gone"), { force: true });
      return reply;
    };
    const { winch, ask, model } = agentWith([
      write("a", "turn"),
      meanwhile({ a: "user", b: "user", c: "user" }, sh("echo turn >> c; echo turn > d; echo turn > a")),
      meanwhile({ d: "user", ".env": "K=1" }, sh("cat .env; touch made")),
      meanwhile({ mine: "user" }, "Done."),
    ]);
    const { run_id } = await ask({ workspace });
    expect(results(model).at(-1)).not.toContain("K=1");
    expect((await winch.changes(run_id)).changes).toEqual([
      { path: "a", kind: "changed", conflict: true },
      { path: "c", kind: "changed" },
      { path: "d", kind: "changed", conflict: true },
      { path: "made", kind: "added" },
    ]);
    const { kept = "", ...undone } = await winch.undo(run_id);
    expect(undone).toEqual({ restored: ["c", "made"], conflicts: ["a", "d"] });
    expect(textsIn(workspace)).toEqual({
      ".env": "K=1",
      a: "turn\n",
      b: "user",
      c: "user",
      d: "user",
      mine: "user",
    });
    expect(textsIn(join(kept, "overwritten"))).toEqual({ a: "user" });
  });

  it("take back a background command's changes, and keep an edit that can't be told from them", async () => {
    const workspace = tempFolder({ asleep: "old", awake: "old" });
    execFileSync("mkfifo", [join(workspace, "gate")]);
    const { winch, ask } = agentWith([
      // It closes the pipe by which the shell knows of background commands.
      sh(`(read go < gate; echo late > late) >/dev/null 2>&1 9>&- &
        until grep -q sleeping /proc/$!/status; do sleep 0.01; done`),
      () => {
        writeFiles(workspace, { asleep: "user" });
        return sh("true");
      },
      async () => {
        writeFiles(workspace, { awake: "user", gate: "go\n" });
        await vi.waitFor(() => expect(readFileSync(join(workspace, "late"), "utf8")).toBe("late\n"), 30_000);
        return "Done.";
      },
    ]);
    const { restored, kept = "" } = await winch.undo((await ask({ workspace })).run_id);
    expect(restored).toEqual(["awake", "late"]);
    expect(textsIn(join(kept, "replaced"))).toEqual({ awake: "user", late: "late\n" });
  });

  it("take back what a child step wrote in the folder", async () => {
    const workspace = tempFolder();
    const stamp = {
      name: "stamp",
      description: "Stamps.",
      effects: "write" as const,
      run() {
        writeFiles(workspace, { a: "1" });
        return 1;
      },
    };
    const { winch, ask } = agentWith([using("use_skill", { name: "stamp" }), "Done."], { define: [stamp] });
    expect((await winch.undo((await ask({ workspace, yes: true })).run_id)).restored).toEqual(["a"]);
  });

  it("reach a killed turn's changes, but not what the user changed afterwards", async () => {
    const workspace = tempFolder({ a: "old", b: "old", c: "old" });
    const { winch, projectDir } = agentWith([]);
    const child = startTurn(projectDir, workspace, write("a", "turn"), write("b", "turn"));
    await once(child.stdout, "data");
    await expect(winch.undo("killed")).rejects.toMatchObject({ code: "RUN_BUSY" });
    child.kill("SIGKILL");
    await once(child, "close");
    await sleep(300);
    for (const name of ["b", "c"]) writeFileSync(join(workspace, name), "user");
    const changes = [
      { path: "a", kind: "changed" },
      { path: "b", kind: "changed", conflict: true },
    ];
    expect((await winch.changes("killed")).changes).toEqual(changes);
    expect(await winch.undo("killed")).toEqual({ restored: ["a"], conflicts: ["b"] });
    expect(["a", "b", "c"].map((name) => readFileSync(join(workspace, name), "utf8"))).toEqual([
      "old",
      "user",
      "user",
    ]);
    expect((await winch.changes("killed")).changes).toEqual(changes);
  }, 60_000);

  it.each(["undo", "resume"] as const)(
    "keep a killed turn's secret from the diff and the store, on %s",
    async (next) => {
      const workspace = tempFolder({});
      const skill = { "skills/helper/SKILL.md": skillFile("helper", "Help.", "permissions: {env: [PW]}") };
      const { winch, projectDir } = agentWith(["Done."], { env: { PW: SECRET } }, skill);
      const child = startTurn(projectDir, workspace, sh("echo $PW > a; echo b > $PW"));
      await once(child.stdout, "data");
      child.kill("SIGKILL");
      await once(child, "close");
      const shown = await winch.changes("killed");
      expect([shown.changes.length, JSON.stringify(shown).includes(SECRET)]).toEqual([2, false]);
      const { kept } = await winch[next]("killed");
      // Undo keeps what it takes away for the user, who may have edited it.
      if (kept) rmSync(kept, { recursive: true });
      expect(storedBytes(winch.settings.home)).not.toContain(SECRET);
      await winch.undo("killed");
      expect(readdirSync(workspace)).toEqual([]);
    },
    60_000,
  );

  it("leave out a git hook that a killed command made, with no need of our next start", async () => {
    const workspace = tempFolder({ "sub/a": "old" });
    const { winch, projectDir } = agentWith([]);
    const command = "mkdir -p sub/.git/hooks; echo > sub/.git/hooks/pre-commit; sleep 60";
    const child = startTurn(projectDir, workspace, sh(command));
    const isPlanted = () => existsSync(join(workspace, "sub/.git/hooks/pre-commit"));
    await vi.waitFor(() => expect(isPlanted()).toBe(true), 30_000);
    child.kill("SIGKILL");
    await vi.waitFor(() => expect(isPlanted()).toBe(false), 10_000);
    const warned = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    onTestFinished(() => warned.mockRestore());
    await vi.waitFor(async () => {
      await winch.check();
      expect(warned).toHaveBeenCalledWith(expect.stringMatching(/^sub\/\.git\/hooks is among git's hooks/));
    }, 10_000);
  });

  it("keep a skill's deleted file away from the next turn, until that is undone", async () => {
    const script = [sh("rm notes.md"), "Gone.", sh("ls"), "Listed.", read("notes.md"), "Back."];
    const { winch, ask, model } = agentWith(script, {}, { "skills/helper/notes.md": "my notes" });
    const first = await ask({ thread: "t" });
    await ask({ thread: "t" }, "list the files");
    expect(results(model).at(-1)).toContain("SKILL.md");
    expect(results(model).at(-1)).not.toContain("notes.md");
    expect(await winch.undo(first.run_id)).toEqual({ restored: ["notes.md"], conflicts: [] });
    await ask({ thread: "t" }, "read the notes");
    expect(results(model).at(-1)).toContain("my notes");
  });

  it("take a private workspace back over HTTP, for the run's own user only", async () => {
    const model = scriptedModel([
      write("a", "1"),
      write("b", "first"),
      "One.",
      write("b", "second"),
      "Two.",
      read("b"),
      "Three.",
    ]);
    const { as } = await openServer({ model }, { "skills/helper/SKILL.md": skillFile("helper", "Help.") });
    const [ann, bob] = [await as("ann"), await as("bob")];
    const turn = async (request: string) =>
      `/v1/runs/${(await ann("POST /v1/runs", { request, thread: "t" })).body.run_id}`;
    const [one, two] = [await turn("/helper do it"), await turn("once more")];
    expect([(await bob(`GET ${one}/changes`)).status, (await bob(`POST ${one}/undo`)).status]).toEqual([
      404, 404,
    ]);
    expect((await ann(`GET ${two}/changes`)).body.changes).toEqual([{ path: "b", kind: "changed" }]);
    expect((await ann(`POST ${one}/undo`)).body).toEqual({ restored: ["a"], conflicts: ["b"] });
    expect((await ann(`POST ${two}/undo`)).body).toEqual({ restored: ["b"], conflicts: [] });
    await turn("what does it hold?");
    expect(results(model).at(-1)).toContain("first");
  });
});
