import { mkdirSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { tempFolder } from "../../test/support/folders.ts";

test("a lock has one holder at a time, and leaves the process's signals alone", async () => {
  const listeners = process.listeners("SIGTERM");
  const { lockFolder } = await import("./folder-lock.ts");
  const path = join(tempFolder(), "a.lock");
  const giveUp = () => {
    throw new Error("busy");
  };
  const release = await lockFolder(path, giveUp);
  expect(process.listeners("SIGTERM")).toEqual(listeners);
  await expect(lockFolder(path, giveUp)).rejects.toThrow("busy");
  await release();
  await (await lockFolder(path, giveUp))();
});

test("one waiter at a time takes over a dead holder's lock", async () => {
  const { lockFolder } = await import("./folder-lock.ts");
  const root = tempFolder();
  let most = 0;
  for (let round = 0; round < 20; round++) {
    const path = join(root, `${round}.lock`);
    mkdirSync(path);
    utimesSync(path, 0, 0);
    let holders = 0;
    const waiters: Promise<void>[] = [];
    const hold = async () => {
      const release = await lockFolder(path, () => {});
      most = Math.max(most, ++holders);
      await setTimeout(2);
      holders--;
      await release();
    };
    // Started a moment apart, one still sees the dead lock while another is replacing it.
    for (; waiters.length < 5; await setImmediate()) waiters.push(hold());
    await Promise.all(waiters);
  }
  expect([most, readdirSync(root)]).toEqual([1, []]);
});
