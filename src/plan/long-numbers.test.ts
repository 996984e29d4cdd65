import { expect, test } from "vitest";
import { parseJson, stringifyJson, valueAt } from "../base/json.ts";
import { loadBounded } from "../skill/yaml.ts";
import { evaluateCondition } from "./conditions.ts";
import { parseWorkflowYaml } from "./workflow-yaml.ts";

const values = parseJson(
  '{"id":1234567890123456789,"rate":0.12345678901234567891,"by":{"1234567890123456789":1},"huge":1e999999999}',
);
const evaluate = (condition: string) => evaluateCondition(condition, (path) => valueAt(values, path));

test.each([
  "{{id}} == 1234567890123456789 && {{id}} != 1234567890123456788",
  "{{id}} < 1234567890123456800 && {{id}} > 1234567890123456788 && {{id}} > 5",
  "{{rate}} == 0.123456789012345678910 && {{rate}} > 0.1234567890123456789",
  "{{id}} in [1, 1234567890123456789] && !({{id}} in [1234567890123456790])",
  "{{id}} + 1 == 1234567890123456790 && {{id}} % 2 == 1 && -{{id}} == -1234567890123456789",
  "{{id}} / 10 == 123456789012345678.9 && {{rate}} * 2 == 0.24691357802469135782",
  "0.1 + 0.2 == 0.3 && 1 - 0.9 == 0.1 && 19.99 * 100 == 1999 && 0.3 / 0.1 == 3 && 0.3 % 0.1 == 0",
  "123456789012345.6 + 0.01 > 123456789012345.6 && 2 / 3 * 150 == 100",
  "9007199254740991 + 2 == 9007199254740993",
  "{{missing ?? 1234567890123456789}} == {{id}} && by[1234567890123456789] == 1",
])("%s", (condition) => {
  expect(evaluate(condition)).toBe(true);
});

test("arithmetic on a number of a billion digits is refused", () => {
  expect(() => evaluate("{{huge}} % 7 == 0")).toThrow("up to 5000 digits");
});

test("both YAML parsers keep every digit", () => {
  const text =
    "a: [1234567890123456789, +.12345678901234567891, 0x112210F47DE98115, 1.50, '1234567890123456789']\n1234567890123456789: key\n";
  for (const value of [loadBounded(text), parseWorkflowYaml(text).value]) {
    expect(stringifyJson(value)).toBe(
      '{"a":[1234567890123456789,0.12345678901234567891,1234567890123456789,1.5,"1234567890123456789"],"1234567890123456789":"key"}',
    );
  }
});
