// Reads numbers that are written in digits, or in English or Chinese words.
import { multiply } from "../base/arithmetic.ts";
import { type Numeric, readNumber } from "../base/numbers.ts";

const SMALL =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety";
const ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth";

const NAMED = new Map<string, number>([
  ...SMALL.split(" ").map((word, index) => [word, index] as const),
  ...TENS.split(" ").map((word, index) => [word, 20 + 10 * index] as const),
  ...ORDINALS.split(" ").map((word, index) => [word, index + 1] as const),
  ...[..."零一二三四五六七八九"].map((word, index) => [word, index] as const),
  ...Object.entries({
    single: 1,
    once: 1,
    twice: 2,
    couple: 2,
    pair: 2,
    dozen: 12,
    half: 0.5,
    两: 2,
    半: 0.5,
  }),
]);
const LARGE_UNITS = { thousand: 1e3, million: 1e6, billion: 1e9, 万: 1e4, 亿: 1e8 };
const UNITS = new Map(Object.entries({ ...LARGE_UNITS, hundred: 100, k: 1e3, 十: 10, 百: 100, 千: 1e3 }));
/** What may follow digits in a model's answer, which can be in any language, and what it multiplies them by. */
export const SCALES: Record<string, number> = {
  ...LARGE_UNITS,
  "%": 0.01,
  percent: 0.01,
  億: 1e8,
  만: 1e4,
  억: 1e8,
  milliard: 1e9,
};
export const EQUALS_WORDS = "equals|等于";
/** A number in digits, with or without commas between its thousands. */
export const NUMERAL = /\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d+(?:\.\d+)?/g;
const PIECE = new RegExp(String.raw`${NUMERAL.source}|[a-z]+|[^\s-]`, "g");
const MINUS_BEFORE = /(?:(?<![a-z\d-])[-−][$€£¥]?|\b(?:minus|negative) |负|零下)$/;
const MINUS_AFTER = /^\s*(?:degrees? )?below (?:zero|freezing)/;
/** Letters that digits run on from, as in A100 or INV-35. A currency or a "times" sign makes no name. */
const NAME_BEFORE = /(?<![a-z])(?!(?:x|usd|eur|gbp|rmb|cny)$)[a-z]+[-_]?$/;
/** What a number is multiplied by to give it in a smaller unit than the one that follows it. */
const CONVERSIONS: [RegExp, number[]][] = [
  [/^(?:%|percent|per cent)/, [0.01]],
  [/^(?:years?\b|年)/, [12, 365]],
  [/^(?:weeks?\b|周|星期)/, [7]],
  [/^(?:days?\b|天)/, [24, 86_400]],
  [/^(?:(?:hours?|hrs?|h)\b|小时|钟头)/, [60, 3600]],
  [/^(?:(?:minutes?|mins?)\b|分钟)/, [60]],
  [/^(?:(?:seconds?|secs?|kg|km|kilo\w*|lit(?:er|re)s?|tonnes?|tons?)\b|秒|公斤|公里|升|吨)/, [1000]],
];
const CONTEXT = 24;

export interface SaidNumber {
  value: number;
  /** The same quantity in other units: a share for a percentage, seconds for hours. */
  converted: number[];
  /** It is part of a name such as A100, and so no quantity. */
  inName: boolean;
}

/** The numbers in a text, in digits or in English or Chinese words, each whole and with its sign. */
export function numbersSaid(source: string): SaidNumber[] {
  const text = source.normalize("NFKC").toLowerCase();
  const found: SaidNumber[] = [];
  /** The terms of the compound so far, such as 三百五十, which add up to it. */
  let terms: number[] = [];
  let [start, end] = [0, 0];
  const sum = (all: number[]) => all.reduce((total, term) => total + term, 0);
  function close(): void {
    if (terms.length === 0) return;
    const before = text.slice(Math.max(0, start - CONTEXT), start);
    const after = text.slice(end, end + CONTEXT);
    const value = MINUS_BEFORE.test(before) || MINUS_AFTER.test(after) ? -sum(terms) : sum(terms);
    const unit = before.endsWith("百分之") ? "%" : after.replace(/^[\s个-]*(?:an? )?/, "");
    const scales = CONVERSIONS.find(([form]) => form.test(unit))?.[1] ?? [];
    const inName = /\d/.test(text.charAt(start)) && NAME_BEFORE.test(before);
    found.push({ value, converted: scales.map((scale) => value * scale), inName });
    terms = [];
  }
  for (const { 0: piece, index } of text.matchAll(PIECE)) {
    const unit = UNITS.get(piece);
    const isDigits = /^\d/.test(piece);
    const value = isDigits ? Number(piece.replaceAll(",", "")) : NAMED.get(piece);
    const last = terms.at(-1) ?? 0;
    if (value === undefined && !unit) {
      if (piece !== "and" || last < 100) close();
      continue;
    }
    // "Twenty-five" is one number, and "two three" and "twenty fifteen" are two.
    const room = last % 100 === 0 ? last : 10;
    const goesOn = value === 0.5 || (last >= 10 && last % 10 === 0 && (value ?? 0) < room);
    const followsDigits = /\d/.test(text.charAt(end - 1));
    if (!unit && (isDigits || !goesOn || followsDigits)) close();
    // The 零 of 一百零五 only holds a place.
    if (piece === "零" && terms.length > 0) continue;
    if (terms.length === 0) start = index;
    end = index + piece.length;
    if (unit) {
      const smaller = terms.filter((term) => term < unit);
      terms = [...terms.filter((term) => term >= unit), (sum(smaller) || 1) * unit];
    } else {
      // 两万五 is short for 两万五千.
      const place = UNITS.get(text.charAt(index - 1)) ?? 0;
      const isShort = place >= 100 && /\p{sc=Han}/u.test(piece) && !UNITS.has(text.charAt(end));
      terms.push((value ?? 0) * (isShort ? place / 10 : 1));
    }
  }
  close();
  return found;
}

const COUNTING = `${SMALL} ${TENS}`.replaceAll(" ", "|");
const WORDED = String.raw`\b(?:${COUNTING})\b(?:(?:[ -]|(?<=hundred|thousand) and )(?:${COUNTING}|hundred|thousand|million|billion)\b)*|(?:百分之)?[一二两三四五六七八九十][零一二两三四五六七八九十百千万亿]*`;
export const IN_WORDS = new RegExp(WORDED, "gi");
/** A number in words at the very end of a text, with what may be the start of its next word. */
export const ENDS_IN_WORDS = new RegExp(`(?:${WORDED})(?: and)?[ -]?[a-z]*$`, "i");
/** Smaller numbers in words are mostly no result, as in "one more thing" or 十分. */
const SMALLEST_IN_WORDS = 20;

/** The digits for a match of `IN_WORDS`, if it is one number that may be a result. "Two million" keeps its scale. */
export function inDigits(words: string): string | undefined {
  const [said, other] = numbersSaid(words.replace("百分之", ""));
  if (!said || other || said.value < SMALLEST_IN_WORDS) return undefined;
  if (words.startsWith("百分之")) return `${said.value}%`;
  const [unit = "", scale = 1] = Object.entries(LARGE_UNITS).find(([name]) => words.endsWith(name)) ?? [];
  return `${said.value / scale}${unit}`;
}

const ONLY_WORDS = new RegExp(`^(?:${WORDED}|零)$`);
const SCALE = `${Object.keys(LARGE_UNITS).join("|")}|百|千`;
const ONLY_DIGITS = new RegExp(
  String.raw`^([+-]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+|(?=\.))(?:\.\d+)?) ?(${SCALE})?$`,
);
/** What `loneNumber` may read, inside a longer text. */
export const NUMBER_PHRASE = new RegExp(`(?:${NUMERAL.source})(?: ?(?:${SCALE}))?|${WORDED}`, "gi");
/** Not the full-width comma, which parts the items of a list. */
const FULL_WIDTH = /[０-９．＋－]/g;

/** The number that a whole text spells beyond doubt, such as 1,234.50, 007, 1.5万 or twenty-five. */
export function loneNumber(source: string): Numeric | undefined {
  const text = source.replace(FULL_WIDTH, (sign) => sign.normalize("NFKC")).toLowerCase();
  const [, digits = "", unit = ""] = ONLY_DIGITS.exec(text) ?? [];
  if (/\d/.test(digits)) {
    const [number, scale] = [readNumber(digits.replaceAll(",", "")), UNITS.get(unit)];
    return scale ? multiply(number, scale) : number;
  }
  // A percentage may be wanted as 20 or as 0.2.
  const [said, other] = ONLY_WORDS.test(text) ? numbersSaid(text) : [];
  return other || said?.converted.length ? undefined : said?.value;
}
