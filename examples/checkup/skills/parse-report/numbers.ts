import { NUMBER } from "./tokens.ts";

/** Gives NaN for a number that could be read in two ways. */
export type NumberReader = (text: string) => number;

const GROUPED = /^-?[1-9]\d{0,2}([.,])\d{3}$/;

/** "1,234" is a thousand or about one, depending on how the rest of the report writes its decimals. */
export function numberReader(texts: string[]): NumberReader {
  const numbers = texts.flatMap((text) => text.match(new RegExp(NUMBER, "g")) ?? []);
  const marks = new Set(
    numbers.filter((text) => !GROUPED.test(text)).map((text) => /^\d+([.,])\d+$/.exec(text)?.[1]),
  );
  return (text) => {
    if (/^1:\d+$/.test(text)) return Number(text.slice(2));
    const mark = GROUPED.exec(text)?.[1];
    if (mark === "." && !marks.has(",")) return Number(text);
    if (mark) {
      if (marks.has(",") === marks.has(".")) return Number.NaN;
      return Number(text.replace(mark, marks.has(mark) ? "." : ""));
    }
    if (/^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(text)) return Number(text.replaceAll(",", ""));
    if (/^-?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$/.test(text))
      return Number(text.replaceAll(".", "").replace(",", "."));
    return Number(text.replace(",", "."));
  };
}

/** Halves round away from zero, whatever binary fractions make of them. */
export function round(value: number, decimals: number): number {
  const scale = 10 ** decimals;
  return (Math.sign(value) * Math.round(Number((Math.abs(value) * scale).toPrecision(12)))) / scale || 0;
}
