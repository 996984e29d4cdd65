import {
  compareNumbers,
  decimalsQuoted,
  isLong,
  isNumeric,
  JSON_NUMBER,
  LongDecimal,
  type Numeric,
  readNumber,
} from "./numbers.ts";

/**
 * Data may hold long numbers, so it is read with `parseJson`, written with `stringifyJson`, copied with
 * `cloneJson` and walked with `isContainer`. `JSON` and `structuredClone` would round them, throw or lose their class.
 */
export type Json = null | boolean | Numeric | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export function isContainer(value: unknown): value is Json[] | JsonObject {
  return typeof value === "object" && value !== null && !(value instanceof LongDecimal);
}

export function isObject(value: unknown): value is JsonObject {
  return isContainer(value) && !Array.isArray(value);
}

/** The value if it is an object, and otherwise an empty one. */
export const objectAt = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});

export function holdsLong(value: unknown): boolean {
  if (!isContainer(value)) return isLong(value);
  return (Array.isArray(value) ? value : Object.values(value)).some(holdsLong);
}

/** The name that JSON Schema has for the value's type. */
export function typeOfValue(value: unknown): string {
  if (value === null) return "null";
  if (isLong(value)) return "number";
  return Array.isArray(value) ? "array" : typeof value;
}

// A long number gets through native JSON, ours or a library's, as a string with this mark before its digits.
// The mark is random, so that no one's own text is taken for a number.
const MARK = `number-${Math.random().toString(36).slice(2)}${Math.random().toString(36).slice(2)}:`;
/** The backslashes are there when the JSON is itself inside a string of other JSON. */
const MARKED = new RegExp(String.raw`(?<!\\)(\\*)"${MARK}(${JSON_NUMBER})\1"`, "g");
/** A double holds any 15 digits with an exponent of up to two. */
const MAYBE_LONG = /(?:^|[\s:,[])(-?\d(?:[\d.]{15}|[\d.]{0,14}[eE][+-]?\d{3})[\d.eE+-]*)/g;
const TOKEN = new RegExp(String.raw`\\.|"|${JSON_NUMBER}`, "g");

function mayHoldLong(text: string): boolean {
  MAYBE_LONG.lastIndex = 0;
  for (let found = MAYBE_LONG.exec(text); found; found = MAYBE_LONG.exec(text)) {
    if (isLong(readNumber(found[1] as string))) return true;
  }
  return false;
}

/** JSON text with its long numbers as marked strings, for a parser that would round them. */
export function markText(text: string): string {
  if (!mayHoldLong(text)) return text;
  let quoted = false;
  return text.replace(TOKEN, (token) => {
    if (token === '"') quoted = !quoted;
    return quoted || !isLong(readNumber(token)) ? token : `"${MARK}${token}"`;
  });
}

export function unmarkText(text: string): string {
  return text.includes(MARK) ? text.replace(MARKED, "$2") : text;
}

/** A copy with its long numbers as marked strings, for a library that will write it as JSON. */
export function markValue<T>(value: T): T {
  return mapLeaves(value as Json, (leaf) => (isLong(leaf) ? `${MARK}${leaf}` : leaf)) as T;
}

export function unmarkValue<T>(value: T): T {
  const unmark = (text: string) => (text.startsWith(MARK) ? readNumber(text.slice(MARK.length)) : text);
  return mapStrings(value as Json, unmark) as T;
}

/** `JSON.parse` that keeps every digit. */
export function parseJson<T = Json>(text: string): T {
  const value = JSON.parse(text);
  const marked = markText(text);
  return marked === text ? value : unmarkValue(JSON.parse(marked));
}

type Replacer = (key: string, value: Json) => unknown;

/** `JSON.stringify` that writes long numbers bare, with every digit. */
export function stringifyJson(value: unknown, replacer?: Replacer | null, indent?: number): string {
  // Some applications give `BigInt` a `toJSON`, and then nothing would be thrown for one.
  if (!replacer && !("toJSON" in BigInt.prototype)) {
    try {
      const before = decimalsQuoted();
      const text = JSON.stringify(value, null, indent);
      if (decimalsQuoted() === before) return text;
    } catch {
      // A bigint. Any other fault is thrown again below.
    }
  }
  function mark(this: JsonObject, key: string, converted: Json): unknown {
    const original = this[key];
    const given = isLong(original) ? original : converted;
    const item = replacer ? replacer(key, given) : given;
    return isLong(item) ? `${MARK}${item}` : item;
  }
  const text = JSON.stringify(value, mark, indent);
  return text && unmarkText(text);
}

/** The same text for the same value, whatever the order of its keys. */
export function canonicalJson(value: unknown): string {
  return stringifyJson(value, (_key, item) =>
    isObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item,
  );
}

/** Numbers are compared by value, whatever their form. */
export function equalJson(a: unknown, b: unknown): boolean {
  if (isNumeric(a) && isNumeric(b)) return compareNumbers(a, b) === 0;
  if (!isContainer(a) || !isContainer(b) || Array.isArray(a) !== Array.isArray(b)) return a === b;
  const entries = Object.entries(a);
  return (
    entries.length === Object.keys(b).length &&
    entries.every(([key, item]) => equalJson(item, valueAt(b, [key])))
  );
}

/** Follows own keys and array positions only, so a path can't reach a prototype. */
export function valueAt(root: Json | undefined, path: readonly (string | number)[]): Json | undefined {
  let value = root;
  for (const key of path) {
    if (!isContainer(value) || !Object.hasOwn(value, key)) return undefined;
    value = (value as JsonObject)[key];
  }
  return value;
}

/** Every value that is neither an object nor an array, with the path to it. */
export function* leaves(value: Json, path: string[] = []): Generator<[path: string[], value: Json]> {
  if (!isContainer(value)) yield [path, value];
  else for (const [key, item] of Object.entries(value)) yield* leaves(item, [...path, key]);
}

/** The path of an integer that `JSON.parse`, in somebody else's code, may have rounded. */
export function maybeRoundedIn(value: Json): string | undefined {
  for (const [path, leaf] of leaves(value))
    if (typeof leaf === "number" && Math.abs(leaf) > Number.MAX_SAFE_INTEGER) return path.join(".");
  return undefined;
}

export function mapLeaves(value: Json, change: (leaf: Json) => Json): Json {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, change));
  if (!isObject(value)) return change(value);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapLeaves(item, change)]));
}

export function mapStrings(value: Json, change: (text: string) => Json): Json {
  return mapLeaves(value, (leaf) => (typeof leaf === "string" ? change(leaf) : leaf));
}

export function cloneJson<T>(value: T): T {
  return mapLeaves(value as Json, (leaf) => leaf) as T;
}

export function asText(value: Json): string {
  return typeof value === "string" ? value : stringifyJson(value);
}

export function deepFreeze<T>(value: T): T {
  if (typeof value === "object" && value !== null && !Object.isFrozen(value)) {
    Object.values(Object.freeze(value)).forEach(deepFreeze);
  }
  return value;
}
