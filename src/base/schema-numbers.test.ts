import { expect, test } from "vitest";
import { parseJson, stringifyJson } from "./json.ts";
import { coerce, listIssues, validate } from "./schema.ts";

test.each([
  ['{"type":"integer"}', "1234567890123456789", ""],
  ['{"type":"integer"}', "1234567890123456789.5", "the value must be integer"],
  ['{"type":"number"}', "1e400", ""],
  ['{"type":"object"}', "0.12345678901234567891", "the value must be object"],
  ['{"maximum":9223372036854775807}', "9223372036854775807", ""],
  ['{"maximum":9223372036854775807}', "9223372036854775808", "the value must be <= 9223372036854775807"],
  ['{"minimum":1234567890123456789}', "5", "the value must be >= 1234567890123456789"],
  ['{"maximum":1}', "1.00000000000000000001", "the value must be <= 1"],
  ['{"exclusiveMinimum":1}', "1.00000000000000000001", ""],
  ['{"multipleOf":2}', "1234567890123456789", "the value must be multiple of 2"],
  ['{"multipleOf":0.01}', "1234567890123456789.25", ""],
  ['{"multipleOf":0.01}', "19.99", ""],
  ['{"multipleOf":0.01}', "19.995", "the value must be multiple of 0.01"],
  ['{"enum":[1234567890123456789]}', "1234567890123456789", ""],
  ['{"enum":[1234567890123456789]}', "1234567890123456788", "the value must be one of [1234567890123456789]"],
  ['{"const":1e21}', "1000000000000000000000", ""],
  ['{"uniqueItems":true}', "[1234567890123456789,1234567890123456788]", ""],
  ['{"prefixItems":[{"maximum":5}]}', "[1234567890123456789]", "0 must be <= 5"],
])("%s on %s", (schema, value, issues) => {
  expect(listIssues(validate(parseJson(schema), parseJson(value)))).toBe(issues);
});

test("defaults are filled in with every digit, beside long numbers that were given", () => {
  const schema = parseJson('{"properties":{"shop":{"type":"integer","default":1234567890123456789}}}');
  const value = parseJson('{"rate":0.12345678901234567891}');
  expect(validate(schema, value)).toEqual([]);
  expect(stringifyJson(value)).toBe('{"rate":0.12345678901234567891,"shop":1234567890123456789}');
});

test("text is read as a long number where the schema wants one", () => {
  expect(coerce("1234567890123456789", { type: "integer" })).toBe(1234567890123456789n);
});
