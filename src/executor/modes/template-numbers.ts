// Liquid knows only doubles. These parts take over wherever a double would change a number.
import type { Decimal } from "decimal.js";
import type { Context, Liquid, Template } from "liquidjs";
import { add, divide, exactly, isNotFinite, multiply, remainder, subtract } from "../../base/arithmetic.ts";
import { groupBy } from "../../base/group.ts";
import { holdsLong, markValue, unmarkText } from "../../base/json.ts";
import {
  compareNumbers,
  isLong,
  isNumeric,
  type Numeric,
  numberKey,
  readNumber,
} from "../../base/numbers.ts";

type Library = typeof import("liquidjs");
type Handler = (this: unknown, ...values: unknown[]) => unknown;

const method = (work: (value: Decimal) => Decimal) => (value: Numeric) => exactly([value], work);
const floor = (a: Numeric) => (isNotFinite(a) ? a : exactly([a], (value) => value.floor()));

const MATH: Record<string, (a: Numeric, b: Numeric, flag: Numeric) => Numeric> = {
  plus: add,
  minus: subtract,
  times: multiply,
  divided_by: (a, b, whole) => (whole ? floor(divide(a, b)) : divide(a, b)),
  modulo: (a, b) => remainder(add(remainder(a, b), b), b),
  at_least: (a, b) => (compareNumbers(a, b) < 0 ? b : a),
  at_most: (a, b) => (compareNumbers(a, b) > 0 ? b : a),
  abs: method((value) => value.abs()),
  ceil: method((value) => value.ceil()),
  floor,
  round: (a, places) => exactly([a], (value) => value.toNearest(`1e${-Math.trunc(Number(places))}`)),
  to_integer: (a) => a,
};

const ORDERS: Record<string, (order: number) => boolean> = {
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
};

const TEXT_OR_NUMBER = /"[^"]*"|'[^']*'|(?<![\w.-])-?\d+(?:\.\d+)?/g;

/** As in Liquid, text counts as the number that it spells, and anything else as zero. */
function numberIn(value: unknown): Numeric {
  return isNumeric(value)
    ? value
    : (typeof value === "string" ? readNumber(value.trim()) : Number(value)) || 0;
}

/** The items by their keys. Two equal long decimals are two objects, which Liquid would keep apart. */
function groupsOf(items: unknown[], keys: unknown[]): { name: unknown; items: unknown[] }[] {
  const sameness = (key: unknown) =>
    isNumeric(key) ? `number ${numberKey(key)}` : typeof key === "string" ? `text ${key}` : key;
  return [...groupBy(items.keys(), (at) => sameness(keys[at])).values()].map((places) => ({
    name: keys[places[0]],
    items: places.map((at) => items[at]),
  }));
}

export function useExactNumbers(liquid: Liquid, { filters, toValueSync }: Library): void {
  const own = filters as Record<string, Handler>;
  const replace = (
    name: string,
    handler: (builtIn: (...values: unknown[]) => unknown, values: unknown[], scope: unknown) => unknown,
  ) => {
    const earlier = liquid.filters[name] as Handler;
    liquid.registerFilter(name, function (this: unknown, ...values: unknown[]) {
      return handler(earlier.bind(this), values, this);
    });
  };
  const fieldOf = (list: unknown, field: unknown, scope: unknown) =>
    field ? toValueSync((own.map as Handler).call(scope, list, field)) : list;
  for (const [name, exact] of Object.entries(MATH)) {
    replace(name, (builtIn, values) => {
      const [a = 0, b = 0, flag = 0] = values.map(numberIn);
      return [a, b].some(isNotFinite) ? builtIn(...values) : exact(a, b, flag);
    });
  }
  replace("sum", (_builtIn, [list, field], scope) =>
    [fieldOf(list, field, scope) ?? []].flat().map(numberIn).reduce(add, 0),
  );
  for (const name of ["sort", "uniq"]) {
    replace(name, (builtIn, [list, field], scope) => {
      const keys = Array.isArray(list) ? (fieldOf(list, field, scope) as unknown[]) : [];
      if (!Array.isArray(list) || !keys.some(isLong)) return builtIn(list, field);
      if (name === "uniq") return groupsOf(list, keys).map(({ items }) => items[0]);
      const numbered = [...list.keys()].filter((at) => isNumeric(keys[at]));
      numbered.sort((a, b) => compareNumbers(keys[a] as Numeric, keys[b] as Numeric));
      const others = list.filter((_, at) => !isNumeric(keys[at]));
      return numbered.map((at) => list[at]).concat(toValueSync(builtIn(others, field)));
    });
  }
  for (const name of ["group_by", "group_by_exp"]) {
    replace(name, (builtIn, [list, ...how]) => {
      const group = (items: unknown) => toValueSync(builtIn(items, ...how)) as { name: unknown }[];
      const groups = group(list);
      if (!Array.isArray(list) || !groups.some((each) => isLong(each.name))) return groups;
      const keys = list.map((item) => group([item])[0]?.name);
      return groupsOf(list, keys);
    });
  }
  for (const name of Object.keys(own).filter((each) => each.endsWith("_exp"))) {
    // These parse their expression themselves, so each long number in it is handed over as a variable.
    replace(name, (builtIn, [list, item, expression], scope) => {
      const numbers: Record<string, Numeric> = {};
      const rewritten = String(expression).replace(TEXT_OR_NUMBER, (token, at) => {
        const number = readNumber(token);
        if (!isLong(number)) return token;
        numbers[`__number${at}`] = number;
        return `__number${at}`;
      });
      const { context } = scope as { context: Context };
      context.push(numbers);
      const result = toValueSync(builtIn(list, item, rewritten));
      context.pop();
      return result;
    });
  }
  for (const name of ["json", "jsonify", "inspect"]) {
    replace(name, (builtIn, [value, indent]) =>
      holdsLong(value) ? unmarkText(builtIn(markValue(value), indent) as string) : builtIn(value, indent),
    );
  }
}

export function exactOperators({ defaultOperators }: Library): Library["defaultOperators"] {
  const operators = { ...defaultOperators };
  for (const [sign, holds] of Object.entries(ORDERS)) {
    const builtIn = defaultOperators[sign] as (...operands: unknown[]) => boolean;
    operators[sign] = (a: unknown, b: unknown, context: unknown) =>
      isNumeric(a) && isNumeric(b) ? holds(compareNumbers(a, b)) : builtIn(a, b, context);
  }
  return operators;
}

/** Liquid's parser rounds the numbers written in a template, and has no option for it. Its tokens keep the text. */
export function restoreLiterals(parts: Template[], { Liquid, TypeGuards }: Library): void {
  const nodes = new Set<unknown>([parts]);
  for (const node of nodes) {
    if (typeof node !== "object" || node === null || node instanceof Liquid) continue;
    if (TypeGuards.isNumberToken(node)) Object.assign(node, { content: readNumber(node.getText()) });
    else for (const child of Object.values(node)) nodes.add(child);
  }
}
