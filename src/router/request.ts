// Splits a request into what is asked and what was pasted, and into clauses.
import { withoutKeys } from "../base/key-formats.ts";
import { ALSO_CLAUSE, CLAUSE_BOUNDARY, SAME_AGAIN } from "../language/clauses.ts";
import { withoutPleasantries } from "../language/common-words.ts";
import { fileInWords } from "../language/file-kinds.ts";
import { RULED_OUT } from "../language/yes-and-no.ts";
import { wordsOf } from "./index/words.ts";

const END_LENGTH = 1000;
/** Pasted material is read up to this many characters, from its two ends. */
const LONGEST_READ = 40_000;
const MOST_CLAUSES = 12;
const FEWEST_DATA_LINES = 4;
/** A row of a table, a labelled number or a line of code. */
const DATA_LINE = /\S(?:\t| {2,})\S.*\d|\t.*\t|\|.*\||,\S.*,\S|^[^:：]{1,20}[:：]\s*\S{0,12}\d|[{};]\s*$/;
/** Quoted text, addresses, file names, numbers, and capitalised names inside a sentence. */
const VALUE =
  /"[^"\n]{1,80}"|(?<!\w)'[^'\n]{1,80}'|[“「《][^”」》\n]{1,80}[”」》]|(?<![\w:/.@-])[\w:/-]+[.@]\w[\w:/.@?=&%-]*|\d\w*|(?<=[\w,] )[A-Z][a-z]+/g;

/** A request, apart from the material that was pasted into it and from what it rules out. */
export interface Parts {
  asked: string;
  /** The whole text, where that holds more than `asked`. */
  withMaterial?: string;
}

/** What a person asks stands before or after what they paste, so the middle of a long text is material. */
export function partsOf(request: string): Parts {
  const text = request.trim();
  const isLong = text.length > 2 * END_LENGTH;
  const ends = isLong ? endsOf(text, END_LENGTH) : text;
  const lines = ends.split(/\r?\n/);
  const data = lines.flatMap((line, at) => (DATA_LINE.test(line) ? [at] : []));
  if (!isLong && data.length < FEWEST_DATA_LINES) {
    const asked = withoutRuledOut(text);
    return asked === text ? { asked } : { asked, withMaterial: text };
  }
  const first = lines[0] as string;
  const last = data.at(-1) === lines.length - 1 ? [] : lines.slice(-1);
  const outer = isLong
    ? [first, ...last]
    : [first, ...lines.slice(1, data[0]), ...lines.slice((data.at(-1) ?? 0) + 1)];
  return { asked: withoutRuledOut(outer.join("\n")), withMaterial: text };
}

function endsOf(text: string, length: number): string {
  return text.length > 2 * length ? `${text.slice(0, length)}\n${text.slice(-length)}` : text;
}

/** The request with all that came with it, or undefined if nothing did. */
export function withAllGiven(
  { asked, withMaterial }: Parts,
  pasted: string | undefined,
  files: string[],
): string | undefined {
  const given = [pasted, ...files.map(fileInWords)].filter(Boolean);
  if (withMaterial === undefined && given.length === 0) return undefined;
  return endsOf([withMaterial ?? asked, ...given].join("\n"), LONGEST_READ / 2);
}

export function isSmallTalk(text: string): boolean {
  return wordsOf(withoutPleasantries(text)).every((word) => word.common);
}

/** Whether the text asks for what an earlier turn did, whatever else its words suggest. */
export function repeatsEarlier(text: string): boolean {
  return SAME_AGAIN.test(text);
}

export function mayAskForMore(text: string): boolean {
  return ALSO_CLAUSE.test(text);
}

export function hasPleasantry(text: string): boolean {
  return wordsOf(withoutPleasantries(text)).length < wordsOf(text).length;
}

export function withoutRuledOut(text: string): string {
  return text.replace(RULED_OUT, "");
}

/** The pieces of a request that could each ask for a skill. */
export function allClausesOf(text: string): string[] {
  return withoutKeys(text)
    .split(CLAUSE_BOUNDARY)
    .map((clause) => clause.trim())
    .filter((clause) => !isSmallTalk(clause));
}

/** The clauses that are scored. */
export function clausesOf(text: string): string[] {
  const clauses = allClausesOf(text);
  if (clauses.length <= MOST_CLAUSES) return clauses;
  return [...clauses.slice(0, MOST_CLAUSES / 2), ...clauses.slice(-MOST_CLAUSES / 2)];
}

export function valuesIn(text: string): Set<number> {
  return new Set(wordsOf(text.match(VALUE)?.join(" ") ?? "").map((word) => word.term));
}
