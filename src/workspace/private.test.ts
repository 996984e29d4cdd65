import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { kindsOf, scratch } from "../../test/support/workspace.ts";
import { sha256 } from "../base/hash.ts";
import type { FileState } from "../journal/agent-events.ts";
import { openPrivateWorkspace } from "./open.ts";

const textFile = (text: string): FileState => ({
  kind: "file",
  hash: sha256(text),
  size: text.length,
  mode: 0o644,
  text,
});

describe("a private workspace", () => {
  it("is rebuilt from its changes, with small texts in the event and the rest in the store", async () => {
    const { base, files } = scratch();
    const first = openPrivateWorkspace({ root: join(base, "one"), files, state: {} });
    await first.write("notes/a.txt", "\ufeff你好");
    await first.write("big.txt", "x".repeat(8193));
    await first.write("zero.bin", new Uint8Array([0, 1]));
    symlinkSync("notes/a.txt", join(base, "one/link"));
    chmodSync(join(base, "one/big.txt"), 0o755);
    const { changes = [] } = (await first.capture()) ?? {};
    expect(changes.filter(({ after }) => after && "text" in after).map(({ path }) => path)).toEqual([
      "notes/a.txt",
    ]);
    expect(await first.capture()).toBeUndefined();
    await first.close();
    expect(existsSync(join(base, "one"))).toBe(false);

    const state = Object.fromEntries(changes.map(({ path, after }) => [path, after ?? null]));
    const second = openPrivateWorkspace({ root: join(base, "two"), files, state });
    expect(await second.read("link")).toEqual({ data: Buffer.from("\ufeff你好") });
    expect(await second.read(".")).toEqual({ entries: ["big.txt", "link", "notes/", "zero.bin"] });
    expect(statSync(join(base, "two/big.txt"))).toMatchObject({ size: 8193, mode: 0o100755 });
    expect(await second.capture()).toBeUndefined();
  });

  it("counts a skill's files and added files as changes only once they change", async () => {
    const { base, files, folder } = scratch({
      "a.txt": "a".repeat(9000),
      "b.txt": "b",
      gone: "g",
      ".env": "K=1",
    });
    chmodSync(join(folder, "a.txt"), 0o444);
    const workspace = openPrivateWorkspace({
      root: join(base, "w"),
      files,
      state: { gone: null },
      copyOf: folder,
    });
    await workspace.add({ "in/early.txt": textFile("early") });
    await workspace.prepare();
    writeFileSync(join(base, "w/made.txt"), "made");
    await workspace.add({ "in/deep/late.txt": textFile("late") });
    expect(await workspace.read(".")).toEqual({ entries: ["a.txt", "b.txt", "in/", "made.txt"] });
    expect(kindsOf(await workspace.capture())).toEqual({ "made.txt": "added" });
    await workspace.write("a.txt", "short");
    const before = (await workspace.capture({ paths: ["a.txt"] }))?.changes[0]?.before as { hash: string };
    expect(readFileSync(await files.pathOf(before.hash), "utf8")).toBe("a".repeat(9000));
    rmSync(join(base, "w/in"), { recursive: true });
    expect(Object.keys(kindsOf(await workspace.capture()))).toEqual([
      "in",
      "in/deep",
      "in/deep/late.txt",
      "in/early.txt",
    ]);
  });

  it("sees a rewrite of the same size at once, stars secrets and names what it leaves out", async () => {
    const { base, files } = scratch();
    const workspace = openPrivateWorkspace({
      root: join(base, "w"),
      files,
      state: { a: textFile("key=000000000") },
    });
    await workspace.prepare();
    writeFileSync(join(base, "w/a"), "key=hunter222");
    mkdirSync(join(base, "w/node_modules/x"), { recursive: true });
    expect(await workspace.capture({ secrets: ["hunter222"] })).toMatchObject({
      changes: [{ path: "a", after: { text: "key=*********", hash: sha256("key=*********") } }],
      left_out: ["node_modules"],
    });
  });

  it("stars a secret in a name or a link, and leaves a word that only holds a short one", async () => {
    const { base, files } = scratch();
    const workspace = openPrivateWorkspace({ root: join(base, "w"), files, state: {} });
    await workspace.write("product-hunter222", "product in prod");
    symlinkSync("hunter222", join(base, "w/link"));
    expect((await workspace.capture({ secrets: ["hunter222", "prod"] }))?.changes).toMatchObject([
      { path: "link", after: { target: "*********" } },
      { path: "product-*********", after: { text: "product in ****" } },
    ]);
  });

  it("follows no link out, and takes no path out from its state", async () => {
    const { base, files, folder } = scratch({ "outside.txt": "mine" });
    const state = { out: { kind: "link", target: folder } } as const;
    const workspace = openPrivateWorkspace({ root: join(base, "w"), files, state });
    await expect(workspace.read("out/outside.txt")).rejects.toThrow("through a link");
    await expect(workspace.write("out/new.txt", "x")).rejects.toThrow("through a link");
    await expect(workspace.write("../new.txt", "x")).rejects.toThrow("outside the workspace");
    await expect(workspace.add({ "../x": textFile("x") })).rejects.toThrow("not a path inside");
    await workspace.add({ "out/outside.txt": textFile("theirs") });
    expect(readFileSync(join(folder, "outside.txt"), "utf8")).toBe("mine");
  });
});
