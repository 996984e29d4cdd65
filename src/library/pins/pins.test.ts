import {
  chmodSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { tempFolder, writeFiles } from "../../../test/support/folders.ts";
import { libraryIn, load, skillText } from "../../../test/support/library.ts";
import { sha256 } from "../../base/hash.ts";
import { openMemoryStore } from "../../journal/memory-store.ts";
import type { Library } from "../types.ts";

async function pinOf(library: Library, name = "a"): Promise<string> {
  return library.pin(await load(library, name));
}

function sharedFiles() {
  const store = openMemoryStore();
  onTestFinished(() => store.close());
  return store.files;
}

const listing = (dir: string) => readdirSync(dir, { recursive: true }).sort();

test("a pin opens elsewhere as it was, after its folder has gone", async () => {
  const project = tempFolder({
    "skills/a/SKILL.md": skillText("a"),
    "skills/a/bin/go.sh": "echo 1",
    "skills/a/node_modules/x.js": "",
  });
  chmodSync(join(project, "skills/a/bin/go.sh"), 0o755);
  const files = sharedFiles();
  const pin = await pinOf(libraryIn(project, { files }));
  rmSync(join(project, "skills"), { recursive: true });

  const elsewhere = tempFolder();
  const [one, other] = [libraryIn(elsewhere, { files }), libraryIn(elsewhere, { files })];
  const [pinned, same] = await Promise.all([one.open(pin), other.open(pin)]);
  expect(same).toEqual(pinned);
  expect(await one.open(pin)).toBe(pinned);
  expect([pinned.hash, pinned.body, basename(pinned.dir)]).toEqual([pin, "Do it.", "a"]);
  expect(listing(pinned.dir)).toEqual(["SKILL.md", "bin", "bin/go.sh"]);
  expect(statSync(join(pinned.dir, "bin/go.sh")).mode & 0o777).toBe(0o700);
  expect(readdirSync(join(elsewhere, ".skillwinch/pins"))).toHaveLength(1);

  rmSync(join(elsewhere, ".skillwinch"), { recursive: true });
  expect(readFileSync(join((await one.open(pin)).dir, "bin/go.sh"), "utf8")).toBe("echo 1");
});

test("an unchanged skill stores nothing again, and any change gives a new pin", async () => {
  const project = tempFolder({ "skills/a/SKILL.md": skillText("a"), "skills/a/lib/x.py": "x = 0" });
  await setTimeout(40);
  const files = sharedFiles();
  const library = libraryIn(project, { files });
  const pins = [await pinOf(library)];
  const add = vi.spyOn(files, "add");
  writeFiles(project, { "skills/a/__pycache__/x.pyc": "" });
  expect(await pinOf(library)).toBe(pins[0]);
  expect(add).not.toHaveBeenCalled();
  expect(await pinOf(libraryIn(project))).toBe(pins[0]);

  pins.push(await pinOf(libraryIn(project, { settings: { a: { approval: "always" } } })));
  for (const text of ["x = 1", "x = 2"]) {
    writeFiles(project, { "skills/a/lib/x.py": text });
    pins.push(await pinOf(library));
  }
  chmodSync(join(project, "skills/a/lib/x.py"), 0o755);
  pins.push(await pinOf(library));
  rmSync(join(project, "skills/a/lib/x.py"));
  pins.push(await pinOf(library));
  expect(new Set(pins).size).toBe(6);
});

test("links are copied from inside the root only", async () => {
  const project = tempFolder({
    "skills/a/SKILL.md": skillText("a"),
    "skills/shared/notes.md": "Notes",
    "secret.txt": "",
  });
  const links = { "a/shared": "../shared", "a/secret": "../../secret.txt", "a/up": "..", "shared/loop": "." };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(project, "skills", name));
  const library = libraryIn(project);
  expect(listing((await library.open(await pinOf(library))).dir)).toEqual([
    "SKILL.md",
    "shared",
    "shared/notes.md",
  ]);
});

test("a project that is itself a skill doesn't hand it the keys or the state", async () => {
  const project = tempFolder({ "SKILL.md": skillText("a"), ".env": "KEY=1", ".skillwinch/journal.db": "" });
  const library = libraryIn(project, { roots: ["."] });
  const pin = await pinOf(library);
  expect(listing((await library.open(pin)).dir)).toEqual(["SKILL.md"]);
  expect((await library.current()).problems.filter(({ message }) => message.startsWith("Two"))).toEqual([]);
  expect(await pinOf(library)).toBe(pin);
});

test("a skill's files of secrets never reach the store, under any name", async () => {
  const secrets = [".env", ".env.local", "lib/prod.env", "../shared/prod.env"];
  const project = tempFolder({
    "skills/a/SKILL.md": `${skillText("a")}See ../shared/prod.env`,
    "skills/a/.env.example": "KEY=",
    ...Object.fromEntries(secrets.map((name) => [`skills/a/${name}`, "KEY=1"])),
  });
  symlinkSync(".env", join(project, "skills/a/settings"));
  const files = sharedFiles();
  const library = libraryIn(project, { files });
  expect(listing((await library.open(await pinOf(library))).dir)).toEqual([".env.example", "SKILL.md"]);
  await expect(files.pathOf(sha256("KEY=1"))).rejects.toMatchObject({ code: "FILE_NOT_STORED" });
});

test("a damaged copy is made anew, and a version that has been deleted is stored again", async () => {
  const project = tempFolder({ "skills/a/SKILL.md": skillText("a"), "skills/a/x.py": "x = 0" });
  await setTimeout(40);
  const files = sharedFiles();
  const library = libraryIn(project, { files });
  const pin = await pinOf(library);
  const script = join((await library.open(pin)).dir, "x.py");
  writeFileSync(script, "x = 9");
  await libraryIn(project, { files }).open(pin);
  expect(readFileSync(script, "utf8")).toBe("x = 0");

  for (const hash of [pin, sha256("x = 0")]) rmSync(await files.pathOf(hash));
  await library.removeCopies(Date.now() + 1, []);
  expect(listing(join(project, ".skillwinch/pins"))).toEqual([]);
  await library.open(await pinOf(library));
  await library.removeCopies(Date.now() + 1, [pin]);
  expect(readFileSync(script, "utf8")).toBe("x = 0");
});

test("a folder over the limit is refused", async () => {
  const project = tempFolder({ "skills/a/SKILL.md": skillText("a"), "skills/a/data.bin": "" });
  truncateSync(join(project, "skills/a/data.bin"), 2 * 1024 ** 3);
  await expect(pinOf(libraryIn(project))).rejects.toMatchObject({ code: "SKILL_TOO_LARGE" });
});

test("a workflow pins with no folder", async () => {
  const library = libraryIn(tempFolder({ "workflows/w.yaml": "workflow: w" }));
  expect(await library.open(await pinOf(library, "w"))).toMatchObject({
    dir: "",
    entry: { source: "workflow: w" },
  });
});

test("an edit to a file that the body links to makes another version, and leaves the first as it was", async () => {
  const project = tempFolder({
    "skills/a/SKILL.md": `${skillText("a")}See [notes](<../shared/notes.md>) and ](${"a".repeat(1_000_000)}`,
    "skills/shared/notes.md": "Back to [the skill](../a/SKILL.md), or [here](notes.md).",
  });
  const library = libraryIn(project);
  const linked = async () => (await library.open(await library.pin(await load(library, "a")))).linked;
  const first = await linked();
  writeFiles(project, { "skills/shared/notes.md": "Edited." });
  expect(Object.keys(first ?? {})).toEqual(["../shared/notes.md"]);
  expect(await linked()).toEqual({ "../shared/notes.md": sha256("Edited.") });
});

test("a folder that a skill includes is pinned as its own, and only from inside its root", async () => {
  const including = (name: string, path: string) =>
    `---\nname: ${name}\ndescription: Reads.\ninclude: [${path}]\n---\nGo.`;
  const project = tempFolder({
    "skills/a/SKILL.md": including("a", "../shared"),
    "skills/b/SKILL.md": including("b", "../../private"),
    "skills/shared/words.py": "one",
    "skills/shared/.env": "KEY=1",
    "private/notes.txt": "mine",
  });
  const library = libraryIn(project, { files: sharedFiles() });
  const pin = await pinOf(library);
  writeFiles(project, { "skills/shared/words.py": "two, and longer" });
  const { dir } = await library.open(pin);
  expect(listing(dir)).toEqual(["SKILL.md", "shared", "shared/words.py"]);
  expect(readFileSync(join(dir, "shared/words.py"), "utf8")).toBe("one");
  expect(await pinOf(library)).not.toBe(pin);
  await expect(pinOf(library, "b")).rejects.toThrow("includes ../../private, which is no folder under");
});
