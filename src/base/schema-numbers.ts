// Ajv knows only doubles, so it checks a copy in which a double stands in for each long number.
import type { Ajv, FuncKeywordDefinition } from "ajv";
import { remainder } from "./arithmetic.ts";
import { isContainer, type Json, type JsonObject, mapLeaves } from "./json.ts";
import { compareNumbers, isLong, isWhole, type Numeric, numberKey } from "./numbers.ts";

/** Equal numbers share a stand-in, and a whole number's is whole. That makes `type`, `enum` and `uniqueItems` right. */
export class StandIns {
  readonly #byKey: Map<string, number>;
  readonly #originals: Map<Json, Json>;

  /** Data starts from the stand-ins of its schema. */
  constructor(first?: StandIns) {
    this.#byKey = new Map(first ? first.#byKey : []);
    this.#originals = new Map(first ? first.#originals : []);
  }

  put(value: Json): Json {
    return mapLeaves(value, (leaf) => {
      if (!isLong(leaf)) return leaf;
      if (compareNumbers(Number(leaf), leaf) === 0) return Number(leaf);
      const key = numberKey(leaf);
      // Random, so that no data holds the same double.
      const standIn = this.#byKey.get(key) ?? (1 + Math.random()) * 2 ** (isWhole(leaf) ? 100 : -100);
      this.#byKey.set(key, standIn);
      this.#originals.set(standIn, leaf);
      return standIn;
    });
  }

  restore<T extends Json>(value: T): T {
    return mapLeaves(value, (leaf) => this.#originals.get(leaf) ?? leaf) as T;
  }

  /** Gives `value` the defaults that Ajv filled into its copy. */
  copyDefaults(copy: Json, value: Json): void {
    if (!isContainer(copy) || !isContainer(value)) return;
    const fields = value as JsonObject;
    for (const [key, item] of Object.entries(copy)) {
      if (fields[key] === undefined) fields[key] = this.restore(item);
      else this.copyDefaults(item, fields[key]);
    }
  }
}

const BOUNDS: Record<string, [words: string, holds: (value: Numeric, bound: Numeric) => boolean]> = {
  minimum: [">=", (value, bound) => compareNumbers(value, bound) >= 0],
  maximum: ["<=", (value, bound) => compareNumbers(value, bound) <= 0],
  exclusiveMinimum: [">", (value, bound) => compareNumbers(value, bound) > 0],
  exclusiveMaximum: ["<", (value, bound) => compareNumbers(value, bound) < 0],
  multipleOf: ["multiple of", (value, bound) => remainder(value, bound) === 0],
};

/** Makes the keywords that look at a number's size look at the original. A check's `this` is its `StandIns`. */
export function useExactBounds(ajv: Ajv): void {
  for (const [keyword, [words, holds]] of Object.entries(BOUNDS)) {
    const validate: FuncKeywordDefinition["validate"] = function (
      this: StandIns,
      bound: number,
      value: number,
    ) {
      const original = this.restore<Numeric>(bound);
      Object.assign(validate as object, {
        errors: [{ keyword, params: {}, message: `must be ${words} ${original}` }],
      });
      return holds(this.restore<Numeric>(value), original);
    };
    ajv.removeKeyword(keyword).addKeyword({ keyword, type: "number", schemaType: "number", validate });
  }
}
