// Reads a person's words for one value, which needn't be spelled as JSON spells it.
import { asText, type Json } from "../../base/json.ts";
import { coerce, type JsonSchema, typesOf } from "../../base/schema.ts";
import { loneNumber } from "../../language/numbers.ts";
import { ONLY_NO, ONLY_YES } from "../../language/yes-and-no.ts";

/** The value of the schema's type that the words can only mean. Other words are left for the schema to refuse. */
export function readSaid(words: Json, schema: JsonSchema = {}): Json {
  if (typeof words !== "string") return coerce(words, schema);
  const lower = words.toLowerCase();
  const choices = Array.isArray(schema.enum) ? schema.enum : [];
  const [choice, other] = choices.filter((each) => asText(each).toLowerCase() === lower);
  if (choice !== undefined && other === undefined) return choice;
  const types = typesOf(schema);
  if (types.includes("string")) return words;
  if (types.includes("boolean")) {
    if (lower === "true" || ONLY_YES.test(words)) return true;
    if (lower === "false" || ONLY_NO.test(words)) return false;
  }
  const number = types.includes("number") || types.includes("integer") ? loneNumber(words) : undefined;
  return number ?? coerce(words, schema);
}
