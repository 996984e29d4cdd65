import type { NumberReader } from "./numbers.ts";
import {
  ABOVE,
  ADULT,
  BELOW,
  BETWEEN,
  CHILD,
  FLAG_TIER,
  HEALTHY_TIER,
  NUMBER,
  OTHER_TIER,
  YEARS,
} from "./tokens.ts";
import type { Reason, Sex, Subject } from "./types.ts";

export interface Range {
  low: number;
  high: number;
  /** Written with < or >, so the limit itself is outside. */
  strict: boolean;
  text: string;
}

const SIGNED = `-?${NUMBER}`;
const LIMITS = new RegExp(
  `(?<low>${SIGNED})%?${BETWEEN}(?<high>${SIGNED})|(?:(?<below>${BELOW})|${ABOVE})\\s?(?:1:)?(?<limit>${SIGNED})|(?<before>${NUMBER})以(?<side>[上下])`,
  "gi",
);

const IS_HEALTHY = new RegExp(HEALTHY_TIER, "iu");
const IS_UNHEALTHY = new RegExp(OTHER_TIER, "iu");
const IS_TIER = new RegExp(`${HEALTHY_TIER}|${OTHER_TIER}|${FLAG_TIER}`, "iu");

export const namesTier = (text: string) => IS_HEALTHY.test(text) || IS_UNHEALTHY.test(text);

function sexIn(label: string): Sex | undefined {
  if (/女|\b(females?|women|F)\b/i.test(label)) return "female";
  return /男|\b(males?|men|M)\b/i.test(label) ? "male" : undefined;
}

const ADULT_FROM = 18;
const AGES = new RegExp(String.raw`(?:${LIMITS.source})${YEARS}|\d+岁以[上下]`, "i");

function agesIn(label: string): Range | undefined {
  return rangesIn(AGES.exec(label)?.[0].replace(new RegExp(YEARS, "i"), "") ?? "", Number)[0];
}

/** Every range in the text, each with the words that introduce it. */
export function rangesIn(text: string, read: NumberReader): (Range & { label: string })[] {
  const found = [...text.replace(new RegExp(AGES, "gi"), (ages) => "_".repeat(ages.length)).matchAll(LIMITS)];
  const isLabel = (words = "") => Boolean(sexIn(words)) || AGES.test(words) || IS_TIER.test(words);
  const last = found.at(-1);
  const labelsFollow =
    last && !isLabel(text.slice(0, found[0]?.index)) && isLabel(text.slice(last.index + last[0].length));
  return found.map((match, index) => {
    const { low, high, below, limit = "", before, side } = match.groups ?? {};
    const previous = found[index - 1];
    const label = labelsFollow
      ? text.slice(match.index + match[0].length, found[index + 1]?.index)
      : text.slice(previous ? previous.index + previous[0].length : 0, match.index);
    const common = { text: match[0], label };
    if (low && high) return { ...common, low: read(low), high: read(high), strict: false };
    const value = read(before ?? limit);
    const strict = !/[=≤≥≦≧]|等于|以|不|up to/i.test(match[0]);
    return below || side === "下"
      ? { ...common, low: -Infinity, high: value, strict }
      : { ...common, low: value, high: Infinity, strict };
  });
}

/** The one range that applies to this person, or why there isn't one. */
export function chooseRange(
  text: string,
  { sex, age }: Pick<Subject, "sex" | "age">,
  read: NumberReader,
  value = Number.NaN,
): Range | Reason {
  let ranges = rangesIn(text, read);
  if (ranges.some(({ label }) => sexIn(label))) {
    if (!sex) return "range_needs_sex";
    ranges = ranges.filter(({ label }) => (sexIn(label) ?? sex) === sex);
  }
  ranges = ranges.filter(({ label }) => {
    const ages = agesIn(label);
    return !ages || (age !== null && compare(age, ages) === "normal");
  });
  if (age !== null && ranges.length > 1) {
    const otherGroup = new RegExp(age < ADULT_FROM ? ADULT : CHILD, "i");
    ranges = ranges.filter(({ label }) => !otherGroup.test(label));
  }
  const healthy = ranges.filter(({ label }) => IS_HEALTHY.test(label));
  // The lab's own range comes first and has no name. The tiers after it are a legend.
  const [own] = ranges;
  if (own && healthy.length && !/\p{L}/u.test(own.label)) healthy.splice(0, healthy.length, own);
  // "Low <40, optimal ≥60" says nothing of 50, which is short of the best but isn't low.
  const sides = new Set(ranges.map((range) => compare(value, range)));
  if (
    ranges.length === 2 &&
    /optimal|理想/i.test(healthy[0]?.label ?? "") &&
    sides.has("high") &&
    sides.has("low")
  )
    return "range_unclear";
  // Where no tier is called healthy, it is the one with no name.
  const other = ranges.length > 1 ? IS_TIER : IS_UNHEALTHY;
  ranges = healthy.length ? healthy : ranges.filter(({ label }) => !other.test(label));
  // "Optimal <2.6, desirable <3.4": one healthy tier lies within the other.
  const widest = healthy.find(({ low, high }) =>
    healthy.every((each) => each.low >= low && each.high <= high),
  );
  if (widest) ranges = [widest];
  const [range] = ranges;
  if (!range || ranges.length > 1 || range.low > range.high) return "range_unclear";
  return Number.isNaN(range.low) || Number.isNaN(range.high) ? "number_format" : range;
}

export function compare(value: number, { low, high, strict }: Range): "normal" | "high" | "low" {
  if (value > high || (strict && value === high)) return "high";
  return value < low || (strict && value === low) ? "low" : "normal";
}
