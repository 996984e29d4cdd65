import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { skillOf, testExecutor } from "../../../test/support/executor.ts";
import { tempFolder } from "../../../test/support/folders.ts";
import { parseJson } from "../../base/json.ts";
import { successResult } from "../../call/outcome.ts";
import { scriptedModel } from "../../model/scripted.ts";

const earlier = { a: successResult("count", { left: 3, bins: ["x", "y"] }) };

async function fill(template, options = {}) {
  const model = scriptedModel("done");
  const result = await testExecutor().run(skillOf({ kind: "template", template }), { model, ...options });
  return { result, system: model.requests[0]?.system, input: model.requests[0]?.messages[0].content };
}

test("a template that names all its input is sent with nothing added", async () => {
  const template = "{{ request }}|{{ sub_task }}|{{ params.n }}|{{ results.count.left }}|{{ results.count }}";
  const { input, system, result } = await fill(template, {
    earlier,
    params: { n: 0 },
    view: { subTask: "Sum" },
  });
  expect(input).toBe('Do the thing|Sum|0|3|{"left":3,"bins":["x","y"]}');
  expect(system).toBe("");
  expect(result).toMatchObject({ data: { text: "done" }, meta: { prose: true } });
});

const [LOW, HIGH] = ["0.12345678901234567891", "0.12345678901234567892"];

test.each([
  ["{{ params.id }} {{ params.rate }}", "1234567890123456789 0.12345678901234567891"],
  [
    "{{ params.both }} {{ params.both | json }}",
    Array(2).fill("[1234567890123456789,0.12345678901234567891]").join(" "),
  ],
  ["{{ params.id | plus: 1 }} {{ params.id | modulo: 1000 }}", "1234567890123456790 789"],
  [
    "{{ params.id | divided_by: 10 }} {{ params.id | divided_by: 10, true }}",
    "123456789012345678.9 123456789012345678",
  ],
  [
    "{{ params.rate | times: 2 }} {{ params.rate | round: 19 }}",
    "0.24691357802469135782 0.1234567890123456789",
  ],
  ["{{ params.both | sum }} {{ params.rows | sum: 'n' }}", "1234567890123456789.12345678901234567891 3"],
  [
    "{{ 99999999999 | times: 99999999999 }} {{ params.rows | size | plus: 0.5 }}",
    "9999999999800000000001 2.5",
  ],
  [
    "{% if params.id == 1234567890123456789 %}a{% endif %}{% if params.id == 1234567890123456788 %}b{% endif %}",
    "a",
  ],
  ["{% if params.id < 1234567890123456800 and params.rate > 0.12345678901234567890 %}a{% endif %}", "a"],
  [
    "{% case params.rate %}{% when 0.12345678901234567892 %}a{% when 0.12345678901234567891 %}b{% endcase %}",
    "b",
  ],
  [
    "{{ 0.1 | plus: 0.2 }} {{ 19.99 | times: 100 | floor }} {{ 1.005 | round: 2 }} {{ params.rows.size }}",
    "0.3 1999 1.01 2",
  ],
  [
    "{{ 10 | divided_by: 4 }} {{ params.rows.size | divided_by: 0, true }} {{ -7 | modulo: 3 }}",
    "2.5 Infinity 2",
  ],
  [`{{ params.both | where_exp: "n", "n == 1234567890123456789" | join }}`, "1234567890123456789"],
  [
    "{{ params.near | sort | join }} {{ params.near | uniq | join }}",
    `${LOW} ${HIGH} ${HIGH} 2 ${HIGH} 2 ${LOW}`,
  ],
  [
    "{{ params.lots | sort: 'n' | map: 'id' | join }} {{ params.lots | uniq: 'n' | map: 'id' | join }}",
    "2 0 3 1 0 1 2",
  ],
  [
    "{% assign all = params.lots | group_by: 'n' %}{% for each in all %}{{ each.items | map: 'id' }}{% endfor %}",
    "[0,3][1][2]",
  ],
  [`{{ params.near | group_by_exp: "n", "n | plus: ${LOW}" | size }}`, "3"],
])("long numbers keep every digit in %s", async (template, filled) => {
  const [id, rate] = parseJson("[1234567890123456789, 0.12345678901234567891]");
  const near = parseJson(`[${HIGH}, 2, ${LOW}, ${HIGH}]`);
  const lots = near.map((n, id) => ({ id, n }));
  const { input } = await fill(template, {
    params: { id, rate, near, lots, both: [id, rate], rows: [{ n: 1 }, { n: 2 }] },
  });
  expect(input.split("\n")[0]).toBe(filled);
});

test("values stay text", async () => {
  const request = "{{ params.n }} {% include 'x' %} <b> & $1";
  expect((await fill("{{ request }}", { view: { request } })).input).toBe(request);
});

test("input that a template doesn't mention follows it, once", async () => {
  const constant = await fill("Be brief.", { earlier, params: { n: 7 } });
  expect(constant.system).toBe("Be brief.");
  for (const part of ["Do the thing", '"left":3', '{"n":7}']) expect(constant.input).toContain(part);
  const { input } = await fill("Q: {{ request }}", { earlier });
  expect(input.split("Do the thing")).toEqual([
    "Q: ",
    expect.stringContaining('{"left":3,"bins":["x","y"]}'),
  ]);
});

test("an optional value can be tested or given a default", async () => {
  const template = "{{ request }}{% if params.tone %}!{% endif %} {{ params.tone | default: 'calmly' }}";
  expect((await fill(template)).input).toBe("Do the thing calmly");
});

test.each([
  ["Hi\n{{ params.nmae }}", /undefined variable: params.nmae, line:2/],
  ["{{ results.other.x }}", /undefined variable: results.other/],
  ["{{ results.constructor }}", /undefined variable/],
  ["{{ request | shout }}", /undefined filter: shout/],
  ["{% if request %}", /not closed/],
  ["{% for i in (1..1000000000) %}x{% endfor %}", /limit/],
])("%j is an error before any model call", async (template, cause) => {
  const { result, input } = await fill(template);
  expect(result.error.message).toMatch(cause);
  expect(result.error.message).not.toContain("\n");
  expect(input).toBeUndefined();
});

test.each(["include", "render", "layout"])("%s reads no file", async (tag) => {
  const file = join(tempFolder({ "note.txt": "private" }), "note.txt");
  for (const name of [file, "package.json"]) {
    const { result } = await fill(`{% ${tag} "${name}" %}`);
    expect(result.error.message).toContain("can't include");
  }
});

const syntax = fc.constantFrom(
  ...[
    "{{",
    "}}",
    "{%",
    "%}",
    "|",
    "request",
    "params.a",
    "'",
    "$&",
    "\n",
    " ",
    "<b>",
    "库存",
    "{% raw %}",
    "{% endraw %}",
  ],
  ...[
    "{{ request }}",
    "{% if params.a %}",
    "{% endif %}",
    "{% for x in (1..3) %}",
    "{% endfor %}",
    "{% include 'a' %}",
  ],
);
const text = fc
  .array(fc.oneof({ arbitrary: syntax, weight: 4 }, fc.string()), { maxLength: 8 })
  .map((all) => all.join(""));

test("any value reaches the model as it was, once", async () => {
  const { run } = testExecutor();
  const skill = skillOf({ kind: "template", template: "<{{ request }}|{{ params.a }}|{{ params.b }}>" });
  const property = fc.asyncProperty(text, text, fc.array(fc.jsonValue()), async (request, a, b) => {
    const model = scriptedModel("done");
    await run(skill, { model, params: { a, b }, view: { request } });
    expect(model.requests[0].messages[0].content).toBe(`<${request}|${a}|${JSON.stringify(b)}>`);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test("any template is sent, or refused in one line before the model is called", async () => {
  const { run } = testExecutor();
  const property = fc.asyncProperty(text, async (template) => {
    const model = scriptedModel("done");
    const { error } = await run(skillOf({ kind: "template", template }), { model, params: { a: 1 } });
    if (error) expect(error.message).toMatch(/^The prompt.template of probe can't be filled: .+$/);
    expect(model.requests).toHaveLength(error ? 0 : 1);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
