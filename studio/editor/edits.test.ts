import fc from "fast-check";
import { expect, test } from "vitest";
import { parseWorkflowYaml } from "../../src/plan/workflow-yaml.ts";
import { RESTOCK } from "../../test/studio/shop.ts";
import { readYaml } from "./document.ts";
import { connect, insertItem, moveItem, removeItem, renameStep, setHeading, setValue } from "./edits.ts";
import { flatten, placeProblems, stepsOf } from "./steps.ts";

/** As the runtime reads it. */
const meaning = (source: string) => parseWorkflowYaml(source).value;
const stepsIn = (source: string) => stepsOf(readYaml(source));
const ids = (source: string) => meaning(source).steps.map(({ id }) => id);
const QUANTITY = ["steps", 2, "params", "quantity"];

test.each([
  ["as it is", RESTOCK],
  ["with Windows line ends", RESTOCK.replaceAll("\n", "\r\n")],
  ["with lists that aren't indented", RESTOCK.replace(/^ {2}/gm, "")],
  [
    "with wrapped lines",
    `${RESTOCK}triggers:\n  [\n    restock,\n    补货,\n  ]\nowner: >\n  the\n  buyers\n`,
  ],
])("a change to a file %s touches only its own line", (_name, source) => {
  expect(setValue(QUANTITY, 60)(source)).toBe(source.replace("quantity: 50", "quantity: 60"));
});

test("the runtime reads any value just as it was set, in flow and block style", () => {
  const piece = fc.constantFrom(
    "{{a.b}}",
    "{{ a[\"x y\"] ?? 'z' }}",
    " #",
    ": ",
    "!",
    '"',
    "'",
    ",",
    "\n",
    " ",
    "中",
    "5",
    "\\",
  );
  const text = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(""));
  const path = fc.constantFrom(
    QUANTITY,
    ["steps", 0, "parallel", 0, "params", "sku"],
    ["steps", 1, "switch", 0, "condition"],
  );
  fc.assert(
    fc.property(path, fc.oneof(text, fc.integer(), fc.array(text), fc.record({ key: text })), (at, value) => {
      fc.pre(at.at(-1) !== "condition" || typeof value === "string");
      const changed = setValue(at, value)(RESTOCK);
      const wanted = meaning(RESTOCK);
      at.slice(0, -1).reduce((holder, key) => holder[key], wanted)[at.at(-1)] = value;
      expect(meaning(changed)).toEqual(wanted);
      for (const comment of RESTOCK.match(/# .*/g)) expect(changed).toContain(comment);
    }),
    { seed: 8, numRuns: 150 },
  );
});

test("a comment stays with its step when steps are added, moved and removed", () => {
  expect(insertItem(["steps", 0], { id: "first", skill: "a" })(RESTOCK)).toContain(
    "skill: a\n  # Both lookups are slow.\n  - id: look",
  );
  const moved = moveItem(["steps", 0], 2)(RESTOCK);
  expect(ids(moved)).toEqual(["decide", "order", "look"]);
  expect(moved).toContain("# Both lookups are slow.\n  - id: look");
  expect(removeItem(["steps", 2])(RESTOCK)).toBe(RESTOCK.slice(0, RESTOCK.indexOf("  - id: order")));
});

test("empty keys are filled, and a mapping keeps the comments inside it", () => {
  const source = "workflow: w\nsteps:\n  - skill: a\n    params:\noutput:\n  a: 1 # kept\n  b: 2\n";
  expect(meaning(setValue(["steps", 0, "params", "x"], 1)(source)).steps[0].params).toEqual({ x: 1 });
  expect(setValue(["output"], { a: 3, c: 4 })(source)).toContain("output:\n  a: 3 # kept\n  c: 4\n");
  expect(setHeading("status", "draft")(source)).toMatch(/^workflow: w\nstatus: draft\nsteps:/);
});

test("renaming a step follows its jumps and placeholders", () => {
  const rename = (from: string, to: string) => {
    const steps = stepsIn(RESTOCK);
    return renameStep(
      flatten(steps).find(({ id }) => id === from),
      to,
      steps,
    )(RESTOCK);
  };
  expect(rename("order", "buy")).toBe(RESTOCK.replace(/(id|next): order/g, "$1: buy"));
  expect(rename("look", "查询")).toBe(RESTOCK.replace(/\blook\b/g, "查询"));
  expect(rename("quotes", "prices")).toBe(RESTOCK.replace(/\bquotes\b/g, "prices"));
});

test("a line forward is a jump or a case, and a line back moves the step", () => {
  const drawn = (from: number, to: number) => connect(stepsIn(RESTOCK), from, to).edit(RESTOCK);
  expect(meaning(drawn(0, 2)).steps[0].next).toBe("order");
  expect(meaning(drawn(1, 3)).steps[1].switch[1]).toEqual({ condition: "", next: "end" });
  expect(ids(drawn(2, 0))).toEqual(["decide", "order", "look"]);
  expect(ids(drawn(-1, 2))).toEqual(["order", "look", "decide"]);
});

test("a problem goes to the innermost step that holds its line", () => {
  const problems = [2, 7, 8, 12, 15].map((line) => ({ line, step: "", message: "" }));
  expect(placeProblems(readYaml(RESTOCK), problems).map(({ at }) => at?.id)).toEqual([
    undefined,
    "look",
    "stock",
    "quotes",
    "decide",
  ]);
});

test("long numbers keep every digit, whether they are set or stand beside an edit", () => {
  const source = "workflow: w\nid: 1234567890123456789\nrate: 0.12345678901234567891\nlimit: 1.50\n";
  const { id, rate } = readYaml(source).value;
  expect(setValue(["list"], [id, rate])(setValue(["limit"], rate)(source))).toBe(
    `${source.replace("1.50", "0.12345678901234567891")}list: [ 1234567890123456789, 0.12345678901234567891 ]\n`,
  );
});

test("a number beside an edit keeps its spelling, since it may be meant as text", () => {
  const source = "workflow: w\nzip: 00123\ncodes: [ 007, 1e3, +1, 0x1F ]\nlimit: 01\n";
  expect(setValue(["limit"], 2)(source)).toBe(source.replace("limit: 01", "limit: 2"));
});
