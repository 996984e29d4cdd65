import { expect, it } from "vitest";
import type { Skillwinch, SkillwinchOptions } from "../../src/index.ts";
import { scriptedModel } from "../../src/testing.ts";
import { skillFile } from "./agent.ts";

type OpenPair = (options: SkillwinchOptions, files: Record<string, string>) => Promise<Skillwinch[]>;

/** `openPair` gives two instances that share nothing but a store, as two processes do. */
export function describeSharedThread(name: string, openPair: OpenPair): void {
  it(`${name}: turns that reach a thread through two instances at once both stay in its conversation`, async () => {
    const model = scriptedModel(() => "Noted.");
    const pair = await openPair({ model }, { "skills/helper/SKILL.md": skillFile("helper", "Help.") });
    const ask = (at: number, words: string) => pair[at]?.ask(`/helper ${words}`, { thread: "t" });
    await ask(0, "begin");
    await Promise.all([ask(0, "buy apples"), ask(1, "buy pears")]);
    await ask(0, "sum up");
    const shown = JSON.stringify(model.requests.at(-1)?.messages);
    expect(shown.match(/buy \w+/g)?.sort()).toEqual(["buy apples", "buy pears"]);
  });
}
