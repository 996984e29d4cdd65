// YAML reads 1.10 as the number 1.1, although it may be a version. So each number's spelling is kept beside its
// mapping or list, for the reader who knows whether text is wanted there.
import { randomUUID } from "node:crypto";
import { isContainer, isObject, type Json, type JsonObject, parseJson } from "../base/json.ts";
import { isNumeric, type Numeric } from "../base/numbers.ts";
import { propertiesOf, typesOf } from "../base/schema.ts";
import { isPadded } from "../base/yaml-numbers.ts";

type Container = JsonObject | Json[];
type Spelled = [number: Numeric, text: string];

const spellings = new WeakMap<Container, Map<string, Spelled>>();
const MARK = randomUUID();

/** What the parser holds in a number's place, be it a value or a key, until `unmarked`. */
export const marked = (number: Numeric, text: string): string => `${MARK} ${number} ${text}`;

function spelledIn(value: Json): Spelled | undefined {
  if (typeof value !== "string" || !value.startsWith(MARK)) return undefined;
  const [, number = "", text = ""] = value.split(" ");
  return [parseJson<Numeric>(number), text];
}

function mapItems<T extends Container>(value: T, change: (item: Json, key: string) => Json): T {
  const entries = Object.entries(value).map(([key, item]) => [key, change(item, key)] as const);
  if (entries.every(([key, item]) => item === (value as JsonObject)[key])) return value;
  return (Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries)) as T;
}

/** A copy of what the parser gave, with its numbers, and with `restore` applied to its texts. */
export function unmarked(value: Json, restore = (text: string) => text): Json {
  const spelled = spelledIn(value);
  if (spelled) return isPadded(spelled[1]) ? spelled[1] : spelled[0];
  if (!isContainer(value)) return typeof value === "string" ? restore(value) : value;
  const entries = Object.entries(value).map(([key, item]) => [spelledIn(key)?.[1] ?? key, item] as const);
  const copy = mapItems(Array.isArray(value) ? value : Object.fromEntries(entries), (item) =>
    unmarked(item, restore),
  );
  const own = new Map<string, Spelled>();
  for (const [key, item] of entries) {
    const each = spelledIn(item);
    if (each) own.set(key, each);
  }
  if (own.size > 0) spellings.set(copy, own);
  return copy;
}

/** For fields that are read from text: the mapping or list with text for each number that would print otherwise. */
export function withSpellings<T extends Container>(value: T): T {
  const own = spellings.get(value);
  if (!own) return value;
  return mapItems(value, (item, key) => {
    const text = own.get(key)?.[1];
    return text === undefined || text === String(item) ? item : text;
  });
}

function itemAsWanted(owner: Container, key: string, item: Json, schema: Json | undefined): Json {
  if (isContainer(item)) return asWanted(item, schema);
  const spelled = spellings.get(owner)?.get(key);
  if (!spelled) return item;
  const choices = isObject(schema) && Array.isArray(schema.enum) ? schema.enum : [];
  if (choices.includes(spelled[1])) return spelled[1];
  const types = typesOf(schema);
  const takesText = types.includes("string");
  const takesNumber = types.includes("number") || types.includes("integer") || choices.some(isNumeric);
  return takesText === takesNumber ? item : spelled[takesText ? 1 : 0];
}

/** The value with each of YAML's numbers as the text or the number that the schema takes. */
export function asWanted<T extends Container>(value: T, schema: Json | undefined): T {
  if (!isObject(schema)) return value;
  const properties = propertiesOf(schema);
  return mapItems(value, (item, key) => {
    const inner = Array.isArray(value) ? schema.items : (properties[key] ?? schema.additionalProperties);
    return itemAsWanted(value, key, item, inner);
  });
}

/** A schema whose defaults, choices and examples are as it wants them itself. */
export function schemaAsMeant<T extends Container>(schema: T): T {
  // Under `properties`, these words may be the names of fields.
  const type = isObject(schema) && !isObject(schema.type) ? schema.type : undefined;
  const own = { ...(schema as JsonObject), enum: [] };
  return mapItems(schema, (item, key) => {
    if (type && (key === "default" || key === "const")) return itemAsWanted(schema, key, item, own);
    if (type && (key === "enum" || key === "examples"))
      return itemAsWanted(schema, key, item, { items: own });
    return isContainer(item) ? schemaAsMeant(item) : item;
  });
}
