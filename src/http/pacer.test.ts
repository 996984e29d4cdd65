import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { pacer } from "./pacer.ts";

test("lets a burst through a few at a time, in order, and a later caller at once", async () => {
  const pace = pacer(2);
  const passed: number[] = [];
  const burst = [0, 1, 2, 3, 4].map(async (index) => {
    await pace();
    passed.push(index);
  });
  await nextTurn();
  expect(passed).toEqual([0, 1, 2, 3]);
  await Promise.all(burst);
  expect(passed).toEqual([0, 1, 2, 3, 4]);
  await nextTurn();
  expect(pace()).toBeUndefined();
});
