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
const UNITS = new Map(
  Object.entries({ hundred: 100, thousand: 1e3, k: 1e3, million: 1e6, billion: 1e9 }).concat(
    Object.entries({ 十: 10, 百: 100, 千: 1e3, 万: 1e4, 亿: 1e8 }),
  ),
);
const PIECE = /\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d+(?:\.\d+)?|[a-z]+|[^\s-]/g;

/** The numbers in a text, in digits or in English or Chinese words. A compound such as 三百五十 gives its parts too. */
export function numbersSaid(text: string): number[] {
  const found = new Set<number>();
  /** The terms of the compound so far, which add up to it. */
  let terms: number[] = [];
  const sum = (all: number[]) => all.reduce((total, term) => total + term, 0);
  for (const [piece] of text.normalize("NFKC").toLowerCase().matchAll(PIECE)) {
    const unit = UNITS.get(piece);
    const isDigits = /^\d/.test(piece);
    const value = isDigits ? Number(piece.replaceAll(",", "")) : NAMED.get(piece);
    if (isDigits) for (const part of piece.split(",")) found.add(Number(part));
    if (unit) {
      const smaller = terms.filter((term) => term < unit);
      terms = [...terms.filter((term) => term >= unit), (sum(smaller) || 1) * unit];
    } else if (value !== undefined) {
      found.add(value);
      terms = isDigits ? [value] : [...terms, value];
    } else if (piece !== "and") terms = [];
    if (terms.length > 0) found.add(sum(terms));
  }
  return [...found];
}
