// Reads a request against the steps that were planned for it: which of its words they account for, and which they don't.

import { leaves } from "../../base/json.ts";
import { escapeRegExp } from "../../base/masking.ts";
import { propertiesOf } from "../../base/schema.ts";
import { withoutPleasantries } from "../../language/common-words.ts";
import { BETWEEN_ITEMS } from "../../language/lists.ts";
import { loneNumber, NUMBER_PHRASE, numbersSaid } from "../../language/numbers.ts";
import {
  BETWEEN_ALTERNATIVES,
  CLOCK_TIME,
  CONJUNCTION,
  FRAMING,
  INSIDE_PHRASE,
  OR_BEYOND,
} from "../../language/qualifiers.ts";
import { chineseWordsIn } from "../../language/segments.ts";
import type { SkillStep } from "../../plan/types.ts";
import { wordsOf } from "../../router/index/words.ts";
import type { Skill } from "../../skill/manifest.ts";
import { daysNamedIn } from "../params/dates.ts";
import { isAmong, termsIn } from "./vocabulary.ts";

/** Neighbouring words of one standing: a step's `value`, words that `describe` a skill, or `unknown` ones. */
export interface Span {
  standing: "value" | "describe" | "unknown";
  start: number;
  end: number;
}

/** Stands for each character of a value, so that the words around it keep their places. */
const VALUE_MARK = "\uE000";
const TOKEN =
  /\uE000+|\p{sc=Han}+|(?:(?!\p{sc=Han})[\p{L}\p{N}$€£¥%]|(?<=\w)[-.:/@_](?=\w)|(?<=\d),(?=\d{3}))+/gu;
export const HAN = /\p{sc=Han}/u;
const DATE_OR_TIME = /^\d{4}-\d\d|^\d\d?:\d\d/;

function marked(text: string, parts: string[]): string {
  const lower = text.toLowerCase();
  return parts
    .filter((part) => part && lower.includes(part.toLowerCase()))
    .toSorted((a, b) => b.length - a.length)
    .reduce((left, part) => {
      const whole = new RegExp(
        String.raw`(?:(?<![a-z\d])|(?![a-z\d]))${escapeRegExp(part)}(?:(?![a-z\d])|(?<![a-z\d]))`,
        "gi",
      );
      return left.replace(whole, (found) => VALUE_MARK.repeat(found.length));
    }, text);
}

function spansOf(text: string, standingOf: (word: string) => Span["standing"] | undefined): Span[] {
  const spans: Span[] = [];
  for (const { 0: run, index } of text.matchAll(TOKEN)) {
    for (const { segment, index: offset } of HAN.test(run)
      ? chineseWordsIn(run)
      : [{ segment: run, index: 0 }]) {
      const standing = segment.startsWith(VALUE_MARK) ? "value" : standingOf(segment);
      if (!standing) continue;
      const [start, last] = [index + offset, spans.at(-1)];
      const gap = text.slice(last?.end, start);
      const goesOn =
        last?.standing === standing &&
        (gap === "" || (standing === "unknown" && INSIDE_PHRASE.test(gap) && !HAN.test(segment)));
      if (goesOn) last.end = start + segment.length;
      else spans.push({ standing, start, end: start + segment.length });
    }
  }
  return spans;
}

/** Runs of values and unknown words that have only the joints of a list between them. */
function listsOf(spans: Span[], text: string) {
  const lists: { members: Span[]; hasChoice: boolean; isSpaced: boolean }[] = [];
  for (const [at, span] of spans.entries()) {
    const [before, list] = [spans[at - 1], lists.at(-1)];
    if (span.standing === "describe") continue;
    const gap = text.slice(before?.end, span.start);
    const isChoice = BETWEEN_ALTERNATIVES.test(gap);
    const isSpaced =
      /^\s$/.test(gap) && HAN.test(text.charAt(span.start)) && HAN.test(text.charAt(span.start - 2));
    if (list && list.members.at(-1) === before && (isChoice || isSpaced || BETWEEN_ITEMS.test(gap))) {
      list.members.push(span);
      list.hasChoice ||= isChoice;
      list.isSpaced ||= isSpaced;
    } else lists.push({ members: [span], hasChoice: false, isSpaced: false });
  }
  return lists;
}

/** `text` is the request without its values and its framing, and with every other word in its place. */
export function readAgainst(asked: string, steps: SkillStep[], skills: Skill[]) {
  const values = steps.flatMap(({ params }) => [...leaves(params)].map(([, value]) => String(value).trim()));
  const hasTime = values.some((value) => DATE_OR_TIME.test(value));
  const times = hasTime ? [...daysNamedIn(asked), ...(asked.match(CLOCK_TIME) ?? [])] : [];
  const numbers = (asked.match(NUMBER_PHRASE) ?? []).filter((words) =>
    values.includes(String(loneNumber(words))),
  );
  const blank = (found: string) => " ".repeat(found.length);
  const withValues = marked(asked.replace(OR_BEYOND, blank), [...values, ...times, ...numbers]);
  const text = withoutPleasantries(withValues, blank).replace(FRAMING, blank);

  const filled = new Set(steps.flatMap(({ params }) => Object.keys(params)));
  const promised = termsIn([
    values,
    skills.map(({ name, description, keywords, intent_patterns, output_schema, input_schema }) => [
      [name, description, keywords, intent_patterns, output_schema],
      Object.entries(propertiesOf(input_schema)).flatMap(([param, { description }]) =>
        filled.has(param) ? [param, description] : [],
      ),
    ]),
  ]);
  const isGivenNumber = (word: string) =>
    numbersSaid(word).some(({ value, converted, inName }) =>
      [value, ...converted].some((number) => !inName && values.includes(String(number))),
    );
  const spans = spansOf(text, (word) => {
    if (CONJUNCTION.test(word) || wordsOf(word).every(({ common }) => common)) return undefined;
    if (isGivenNumber(word)) return "value";
    return isAmong(word, promised) ? "describe" : "unknown";
  });
  const wordsAt = ({ start, end }: Span) => asked.slice(start, end);
  const lists = listsOf(spans, asked).filter(({ members }) =>
    members.some(({ standing }) => standing === "value"),
  );

  return { text, spans, lists, wordsAt };
}
