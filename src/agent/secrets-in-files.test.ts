import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { agentWith, results, sh, skillFile, using, write } from "../../test/support/agent.ts";
import { tempFolder } from "../../test/support/folders.ts";
import { counted, openInstance, takes } from "../../test/support/instance.ts";
import { lacks } from "../../test/support/programs.ts";
import { storedBytes } from "../../test/support/stored-bytes.ts";
import type { Script } from "../testing.ts";

const SECRET = "correct-horse-battery";
const cat = counted({
  name: "cat",
  description: "Shows a file.",
  input_schema: takes({ file: { type: "string", format: "path" } }),
  run: ({ file }) => readFileSync(String(file), "utf8"),
});
const withSecret = (script: Script) =>
  agentWith(
    script,
    { env: { PATH: process.env.PATH, PW: SECRET }, define: [cat.skill] },
    { "skills/helper/SKILL.md": skillFile("helper", "Help.", "permissions: {env: [PW]}") },
  );

test("a file that is written back with a secret's label keeps its secret", async () => {
  const workspace = tempFolder({ "app.ini": `pw=${SECRET}\nport=1\n` });
  const edit = using("edit_file", { path: "app.ini", old_text: "port=1", new_text: "port=2" });
  const { ask, model, winch } = withSecret([write("app.ini", "pw=[secret PW]\nport=2\n"), edit, "ok"]);
  const { run_id } = await ask({ workspace });
  const content = () => readFileSync(join(workspace, "app.ini"), "utf8");
  expect(results(model)[0]).toContain("Use edit_file");
  expect(content()).toBe(`pw=${SECRET}\nport=2\n`);
  expect((await winch.changes(run_id)).diff).toContain(` pw=${"*".repeat(SECRET.length)}\n-port=1\n+port=2`);
  await winch.undo(run_id);
  expect(content()).toBe(`pw=${SECRET}\nport=1\n`);
});

describe.skipIf(lacks("bwrap", "apt install bubblewrap"))("a secret that a command writes to a file", () => {
  test("in the user's folder isn't stored, and each turn can still be undone", async () => {
    const workspace = tempFolder({});
    // The pause lets the file's time settle, so that the next turn would trust its record of it.
    const script = [sh("echo $PW > a.txt; sleep 0.1"), "ok", sh("rm a.txt"), "ok"];
    const { ask, winch } = withSecret(script);
    const first = await ask({ workspace });
    expect((await winch.changes(first.run_id)).diff).toContain(`+${"*".repeat(SECRET.length)}`);
    expect(storedBytes(winch.settings.home)).not.toContain(SECRET);
    const second = await ask({ workspace });
    expect(await winch.undo(second.run_id)).toMatchObject({ restored: ["a.txt"], conflicts: [] });
    expect(readFileSync(join(workspace, "a.txt"), "utf8")).toBe(`${SECRET}\n`);
    expect(await winch.undo(first.run_id)).toMatchObject({ restored: ["a.txt"], conflicts: [] });
  });

  test("as a name or a link isn't stored either, and each turn can still be undone", async () => {
    const workspace = tempFolder({});
    const script = [sh("mkdir $PW; echo x > $PW/$PW.txt; ln -s $PW link"), "ok", sh("rm -r *"), "ok"];
    const { ask, winch, projectDir } = withSecret(script);
    const first = await ask({ workspace });
    expect(storedBytes(winch.settings.home)).not.toContain(SECRET);
    const second = await ask({ workspace });
    const undone = await winch.undo(second.run_id);
    expect(undone.conflicts).toEqual([]);
    expect(readFileSync(join(workspace, SECRET, `${SECRET}.txt`), "utf8")).toBe("x\n");
    expect(readlinkSync(join(workspace, "link"))).toBe(SECRET);
    const shown = [undone, await winch.changes(first.run_id), await winch.trace(second.run_id)];
    expect(JSON.stringify(shown)).not.toContain(SECRET);
    // Without the secret, undo can't tell which files are meant.
    const stranger = await openInstance({ projectDir }).undo(first.run_id);
    expect([stranger.restored, stranger.conflicts.length]).toEqual([[], 2]);
    expect((await winch.undo(first.run_id)).conflicts).toEqual([]);
    expect(readdirSync(workspace)).toEqual([]);
  });

  test("isn't handed to another skill, or stored for it", async () => {
    const show = (file: string) => using("use_skill", { name: "cat", params: { file } });
    const script = [sh("echo $PW > a.txt; echo plain > b.txt"), show("a.txt"), show("b.txt"), "ok"];
    const { ask, model, winch } = withSecret(script);
    await ask();
    expect(results(model).slice(1)).toEqual([expect.stringContaining("a.txt holds [secret PW]"), "plain\n"]);
    expect(storedBytes(winch.settings.home)).not.toContain(SECRET);
  });
});
