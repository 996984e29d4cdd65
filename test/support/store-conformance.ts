import { existsSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { sha256 } from "../../src/base/hash.ts";
import type { Json } from "../../src/base/json.ts";
import type { RunEvent, RunStart } from "../../src/journal/events.ts";
import type { Deletion, Lease, RunQuery, Store } from "../../src/journal/store.ts";
import { holding, logged, started } from "./events.ts";
import { tempFolder } from "./folders.ts";

const finished: RunEvent = { type: "run_finished", at: 9, status: "success", answer: "done" };

export async function begin(store: Store, id: string, fields: Partial<RunStart> = {}): Promise<Lease> {
  const lease = await store.create(id, [started(fields)]);
  if (!lease) throw new Error(`The id ${id} is taken`);
  return lease;
}

/** What every store must do. `openEmpty` gives a new store with nothing in it. */
export function describeStore(name: string, openEmpty: () => Store | Promise<Store>): void {
  async function open(): Promise<Store> {
    const store = await openEmpty();
    onTestFinished(() => store.close());
    return store;
  }

  it(`${name}: a lock has one holder at a time`, async (context) => {
    const store = await open();
    const tryLock = store.tryLock?.bind(store);
    if (!tryLock) return context.skip();
    const holders = (await Promise.all([tryLock("a"), tryLock("a")])).filter(Boolean);
    expect(holders).toHaveLength(1);
    expect(await tryLock("b")).toBeDefined();
    await holders[0]?.();
    expect(await tryLock("a")).toBeDefined();
  });

  describe(`${name}: events`, () => {
    it("knows nothing at first", async () => {
      const store = await open();
      expect([await store.read("r"), await store.list(), await store.summary("r")]).toEqual([
        [],
        [],
        undefined,
      ]);
      await expect(store.claim("r")).rejects.toMatchObject({ code: "RUN_NOT_FOUND" });
    });

    it("numbers each run's events in the order of the calls, and reads from any of them", async () => {
      const store = await open();
      const [one, two] = [await begin(store, "one"), await begin(store, "two")];
      const firsts = await Promise.all([
        one.append([logged("a"), logged("b")]),
        two.append([logged("x")]),
        one.append([]),
        one.append([logged("c")], true),
      ]);
      expect(firsts).toEqual([2, 2, 4, 4]);
      const all = [started(), logged("a"), logged("b"), logged("c")].map((e, i) => ({ ...e, seq: i + 1 }));
      for (let after = 0; after <= 5; after++)
        expect(await store.read("one", after)).toEqual(all.slice(after));
    });

    it("gives an id to one caller only", async () => {
      const store = await open();
      const leases = await Promise.all([store.create("r", [started()]), store.create("r", [started()])]);
      expect(leases.filter(Boolean)).toHaveLength(1);
      expect(await store.read("r")).toHaveLength(1);
    });

    it("keeps any text, and events as they were when appended", async () => {
      const store = await open();
      const text = "海鲜\0'\"%_\ud83d \u{1f600}";
      const lease = await begin(store, "运行 ../1", { request: text });
      const input = { text };
      const appended = lease.append([holding(input)]);
      input.text = "changed";
      await appended;
      expect(await store.read("运行 ../1")).toMatchObject([{ request: text }, { input: { text } }]);
      expect(await store.list()).toMatchObject([{ run_id: "运行 ../1", request: text }]);
    });

    it("lists and deletes runs by tenant", async () => {
      const store = await open();
      for (const [id, tenant] of [
        ["a", undefined],
        ["b", "acme"],
        ["c", "globex"],
      ] as const)
        await (await begin(store, id, { user: "ann", thread: "t", tenant })).append([finished]);
      const ids = async (query: object) => (await store.list(query)).map(({ run_id }) => run_id).join("");
      for (const query of [
        {},
        { status: "success" },
        { thread: "t" },
        { user: "ann" },
        { user: "ann", thread: "t" },
      ]) {
        expect([await ids({ ...query, tenant: "acme" }), await ids({ ...query, tenant: "" })]).toEqual([
          "b",
          "a",
        ]);
        expect(await ids(query)).toBe("user" in query ? "a" : "cba");
      }
      expect((await store.delete({ endedBefore: 1e15, tenant: "acme" })).runs).toEqual(["b"]);
      expect((await store.delete({ endedBefore: 1e15, user: "ann" })).runs).toEqual(["a"]);
    });

    it("takes any text of any length as a user, a thread or a key", async () => {
      const store = await open();
      const text = `\0${Array.from({ length: 200 }, (_, index) => sha256(String(index))).join("")}`;
      await begin(store, "r", { user: text, thread: text });
      await store.values.set("s", text, 1);
      expect(await store.list({ user: text, thread: text })).toMatchObject([{ user: text }]);
      expect(await store.list({ user: `${text}.` })).toEqual([]);
      expect(await store.values.list("s", text.slice(0, 1000))).toEqual([{ key: text, value: 1 }]);
      expect(await store.summary(text)).toBeUndefined();
    });

    it("gives back any value, with large parts anywhere in it", async () => {
      const store = await open();
      const lease = await begin(store, "r");
      const { value } = fc.letrec((tie) => ({
        value: fc.oneof(
          { maxDepth: 3 },
          fc.jsonValue({ maxDepth: 1 }),
          fc.constantFrom("x".repeat(20_000), "海".repeat(3000), [null, [[["0"], sha256("")]]]),
          fc.array(tie("value"), { maxLength: 4 }),
          fc.dictionary(fc.constantFrom("__proto__", "a.b", "", "0"), tie("value")),
        ),
      }));
      const roundTrip = fc.asyncProperty(value, async (input) => {
        const event = holding(input as Json);
        const seq = await lease.append([event]);
        expect(JSON.stringify(await store.read("r", seq - 1))).toBe(JSON.stringify([{ ...event, seq }]));
      });
      await fc.assert(roundTrip, { seed: 1, numRuns: 150 });
    });

    it("finishes the appends asked for before it closes, and refuses later ones", async () => {
      const store = await open();
      const lease = await begin(store, "r");
      const appended = lease.append([logged("a")]);
      await store.close();
      expect(await appended).toBe(2);
      await expect(lease.append([logged("b")])).rejects.toMatchObject({ code: "STORE_CLOSED" });
    });
  });

  describe(`${name}: leases`, () => {
    it("has one holder at a time, and fences the one before", async () => {
      const store = await open();
      const first = await begin(store, "r");
      await begin(store, "later");
      await expect(store.claim("r")).rejects.toMatchObject({ code: "RUN_BUSY" });
      await first.append([logged("a"), logged("b")]);
      await first.release();
      const claims = await Promise.allSettled([store.claim("r"), store.claim("r")]);
      const won = claims.flatMap((claim) => (claim.status === "fulfilled" ? [claim.value] : []));
      expect(won).toHaveLength(1);
      await expect(first.append([logged("late")])).rejects.toMatchObject({ code: "RUN_TAKEN_OVER" });
      await first.release();
      await expect(store.claim("r")).rejects.toMatchObject({ code: "RUN_BUSY" });
      expect(await won[0]?.append([logged("c")])).toBe(4);
    });

    it("keeps a request to cancel until the run ends", async () => {
      const store = await open();
      const first = await begin(store, "r");
      expect(await first.cancelRequested()).toBe(false);
      await store.requestCancel("r");
      await first.release();
      const second = await store.claim("r");
      await second.append([{ type: "run_resumed", at: 3 }]);
      expect(await second.cancelRequested()).toBe(true);
      await second.append([finished]);
      await store.requestCancel("r");
      expect(await second.cancelRequested()).toBe(false);
    });
  });

  describe(`${name}: summaries`, () => {
    it("follows a run's status", async () => {
      const store = await open();
      const lease = await begin(store, "r", { user: "ann" });
      const opening = { run_id: "r", kind: "ask", request: "hello", user: "ann", started_at: 1 };
      const goOn: RunEvent[] = [
        { type: "run_resumed", at: 5 },
        { type: "run_cancelled", at: 5, error: { code: "CANCELLED", message: "Stopped.", details: {} } },
        { type: "answered", at: 5, params: {}, attachments: [] },
        { type: "step_decided", at: 5, step: "a", verdict: "approved" },
      ];
      for (const event of goOn) {
        await lease.append([{ type: "run_waiting", at: 4, waiting: [], answer: "which?" }, logged("a")]);
        expect(await store.summary("r")).toEqual({
          ...opening,
          status: "waiting",
          answer: "which?",
          updated_at: 4,
        });
        await lease.append([event]);
        expect(await store.summary("r")).toEqual({ ...opening, status: "running", updated_at: 5 });
      }
      await lease.append([...goOn, finished]);
      expect(await store.list()).toEqual([{ ...opening, status: "success", answer: "done", updated_at: 9 }]);
    });

    it("lists newest first, filtered and in pages", async () => {
      const store = await open();
      await (await begin(store, "a", { user: "ann", thread: "t" })).append([finished]);
      await begin(store, "b", { user: "bo", thread: "t" });
      await begin(store, "c", { thread: "t" });
      await begin(store, "d", { user: "ann" });
      const expected: [RunQuery, string][] = [
        [{}, "dcba"],
        [{ limit: 2 }, "dc"],
        [{ limit: 1, before: "c" }, "b"],
        [{ before: "unknown" }, ""],
        [{ user: "ann" }, "da"],
        [{ user: "" }, ""],
        [{ user: null }, "c"],
        [{ thread: "t" }, "cba"],
        [{ thread: "t", user: null }, "c"],
        [{ status: "running" }, "dcb"],
        [{ status: "running", user: "ann" }, "d"],
        [{ status: "success", user: "ann", thread: "t", before: "d" }, "a"],
      ];
      for (const [query, ids] of expected) {
        expect((await store.list(query)).map((run) => run.run_id).join(""), JSON.stringify(query)).toBe(ids);
      }
    });
  });

  describe(`${name}: deletion`, () => {
    it("deletes one run or those that ended long ago, and never a running one", async () => {
      const store = await open();
      const waiting: RunEvent = { type: "run_waiting", at: 4, waiting: [], answer: "" };
      const ends = {
        old: finished,
        bo: finished,
        young: { ...finished, at: 500 },
        waits: waiting,
        runs: logged("a"),
      };
      for (const [id, event] of Object.entries(ends))
        await (await begin(store, id, { user: id })).append([holding("x".repeat(20_000)), event]);
      const deleted = async (which: Deletion) => (await store.delete(which)).runs;
      expect(await deleted({ endedBefore: 100, user: "bo" })).toEqual(["bo"]);
      expect(await deleted({ endedBefore: 100 })).toEqual(["old"]);
      expect([await deleted({ runId: "runs" }), await deleted({ runId: "waits" })]).toEqual([[], ["waits"]]);
      expect((await store.list()).map((run) => run.run_id)).toEqual(["runs", "young"]);
      await begin(store, "old");
      expect([(await store.read("old")).length, (await store.read("young")).length]).toEqual([1, 3]);
    });

    it("deletes a file with the last run that uses it, unless a skill, a value or a new caller has it", async () => {
      const store = await open();
      const add = async (name: string) => ({ name, ...(await store.files.add({ data: Buffer.from(name) })) });
      const files = await Promise.all(["own", "shared", "in a skill", "cached", "added again"].map(add));
      const [, shared, inSkill, cached] = files;
      const pins = { skill: (await add(JSON.stringify({ files: [inSkill] }))).hash };
      await store.values.set("cache", "k", { files: [cached] });
      const ended = { ...finished, at: Date.now() + 1 };
      const planned = { type: "planned", at: 2, pins } as RunEvent;
      await (await begin(store, "a", { attachments: files })).append([planned, ended]);
      await (await begin(store, "b", { earlier_files: [shared] })).append([ended]);
      await new Promise((resolve) => setTimeout(resolve, 20));
      await add("added again");
      const left = async () => {
        const found = await Promise.allSettled(files.map(({ hash }) => store.files.pathOf(hash)));
        return files.filter((_, index) => found[index]?.status === "fulfilled").map(({ name }) => name);
      };
      expect(await store.delete({ runId: "a" })).toEqual({ runs: ["a"], files: 1 });
      expect(await left()).toEqual(["shared", "in a skill", "cached", "added again"]);
      await store.values.delete("cache");
      expect(await store.delete({ runId: "b" })).toEqual({ runs: ["b"], files: 2 });
      expect(await left()).toEqual(["in a skill", "added again"]);
    });

    it("by age, deletes all files and skill versions that nothing uses, and what was left half written", async () => {
      const store = await open();
      const add = async (text: string) => (await store.files.add({ data: Buffer.from(text) })).hash;
      const [unused, held, old, shared] = await Promise.all(["unused", "held", "old", "shared"].map(add));
      const [oldPin, waitingPin] = [await add(`["${old}","${shared}"]`), await add(`["${shared}"]`)];
      const planned = (skill: string) => ({ type: "planned", at: 2, pins: { skill } }) as unknown as RunEvent;
      const waiting: RunEvent = { type: "run_waiting", at: 4, waiting: [], answer: "" };
      await (await begin(store, "ended")).append([planned(oldPin), finished]);
      await (await begin(store, "waits")).append([planned(waitingPin), waiting]);
      await store.values.set("s", "k", { hash: held as string });
      const partial = join(dirname(await store.files.pathOf(oldPin)), "left.partial");
      writeFileSync(partial, "half");
      const all = [unused, held, old, shared, oldPin, waitingPin] as string[];
      const left = async () => {
        const found = await Promise.allSettled(all.map((hash) => store.files.pathOf(hash)));
        return all.filter((_, index) => found[index]?.status === "fulfilled");
      };
      await store.delete({ endedBefore: 100 });
      expect([await left(), existsSync(partial)]).toEqual([all, true]);
      const live = await begin(store, "live");
      await store.delete({ endedBefore: Date.now() + 1 });
      expect([await left(), existsSync(partial)]).toEqual([all, true]);
      await live.release();
      expect(await store.delete({ endedBefore: Date.now() + 1 })).toEqual({ runs: [], files: 1 });
      expect([await left(), existsSync(partial)]).toEqual([[held, shared, waitingPin], false]);
    });
  });

  describe(`${name}: files and values`, () => {
    it("keeps a file by its content", async () => {
      const { files } = await open();
      for (const data of [Buffer.alloc(2_500_000, "海鲜"), Buffer.alloc(0)]) {
        const path = join(tempFolder({ "a.txt": data }), "a.txt");
        const ref = { hash: sha256(data), size: data.length };
        expect(await Promise.all([files.add({ path }), files.add({ data })])).toEqual([ref, ref]);
        expect(readFileSync(await files.pathOf(ref.hash)).equals(data)).toBe(true);
      }
      await expect(files.add({ path: join(tempFolder(), "no") })).rejects.toMatchObject({
        code: "FILE_NOT_FOUND",
      });
      await expect(files.add({ path: tempFolder() })).rejects.toThrow("it is a folder");
      for (const hash of [sha256("other"), ".."]) {
        await expect(files.pathOf(hash)).rejects.toMatchObject({ code: "FILE_NOT_STORED" });
      }
    });

    it("never gives a damaged file, and mends it when the original is added again", async () => {
      const store = await open();
      const data = Buffer.from("the original");
      const path = join(tempFolder({ "a.txt": data }), "a.txt");
      const read = async () => readFileSync(await store.files.pathOf(sha256(data)), "utf8");
      const damages = [
        (file: string) => truncateSync(file, 3),
        (file: string) => writeFileSync(file, "THE ORIGINAL"),
      ];
      await store.files.add({ data });
      for (const source of [{ path }, { data }]) {
        for (const damage of damages) {
          damage(await store.files.pathOf(sha256(data)));
          await store.files.add(source);
          expect(await read()).toBe("the original");
        }
      }
      damages[1]?.(await store.files.pathOf(sha256(data)));
      // A store that keeps another copy mends the file by itself.
      expect(await read().catch(({ code }) => code)).toMatch(/^(the original|STORE_DAMAGED)$/);
    });

    it("keeps values by space and key, with prefixes taken literally", async () => {
      const { values } = await open();
      for (const key of ["a%", "a%\u{10ffff}", "ab", "A%", 'q"\0']) await values.set("s", key, { key });
      await values.set("other", "a%", null);
      expect(await values.get("other", "a%")).toBeNull();
      expect(await values.get("other", "ab")).toBeUndefined();
      expect((await values.list("s", "a%")).map(({ key }) => key)).toEqual(["a%", "a%\u{10ffff}"]);
      expect(await values.list("s", 'q"')).toEqual([{ key: 'q"\0', value: { key: 'q"\0' } }]);
      expect([await values.delete("s", "a%"), await values.delete("s")]).toEqual([2, 3]);
      expect(await values.list("other")).toHaveLength(1);
    });

    it("forgets a value after its time", async () => {
      const { values } = await open();
      await values.set("s", "fresh", 1, 3600);
      await values.set("s", "stale", 2, 0);
      expect(await values.get("s", "stale")).toBeUndefined();
      expect(await values.list("s")).toEqual([{ key: "fresh", value: 1 }]);
      expect(await values.delete("s")).toBe(1);
    });

    it("loses no update, and passes on an updater's error", async () => {
      const { values } = await open();
      await Promise.all(
        Array.from({ length: 20 }, () => values.update("s", "n", (old) => Number(old ?? 0) + 1)),
      );
      const refusal = new RangeError("no");
      const refuse = () => {
        throw refusal;
      };
      await expect(values.update("s", "n", refuse)).rejects.toBe(refusal);
      expect(await values.get("s", "n")).toBe(20);
    });
  });
}
