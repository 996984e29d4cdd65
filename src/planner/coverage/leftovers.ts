// Finds the words of a request that neither became a value nor describe a planned skill, such as "in euros".
// It starts from what the plan accounts for, so a part is found however the request joins it to the rest.

import { isCountry } from "../../language/lists.ts";
import { ADDS, BEFORE_CONDITION, BESIDE_IN_CHINESE, OPENS_CONDITION } from "../../language/qualifiers.ts";
import type { Plan, SkillStep } from "../../plan/types.ts";
import { lengthOf, wordsOf } from "../../router/index/words.ts";
import { valuesIn } from "../../router/request.ts";
import type { Skill } from "../../skill/manifest.ts";
import { daysNamedIn } from "../params/dates.ts";
import { HAN, readAgainst, type Span } from "./reading.ts";
import { isAmong, termsIn } from "./vocabulary.ts";

export interface Leftover {
  text: string;
  /**
   * An `item` is listed beside a value that a step was given. An `addition` is set apart by a conjunction or by
   * punctuation. Inside a phrase that is served, a `value` is a name, a number or a day.
   * Any other `word` may qualify or change the task, or just say it in another way.
   */
  kind: "item" | "addition" | "value" | "word";
}

const LONG_PHRASE = 2;
const INTERJECTION = /^(?:[a-z]{1,2}|\p{sc=Han})$/iu;
const CAPITAL = /^\p{Lu}/u;
const BREAK = /[,;:.!?()\n—–，；：。！？（）]|\s-\s/;

export function leftoversIn(
  asked: string,
  steps: SkillStep[],
  skills: Skill[],
  origin: Plan["origin"],
): Leftover[] {
  const { text, spans, lists, wordsAt } = readAgainst(asked, steps, skills);
  // A model may have translated the values of a request in another language than its skill's, so no word compares.
  if (origin !== "rules" && spans.every(({ standing }) => standing === "unknown")) return [];
  const shown = termsIn(skills.map(({ examples }) => examples));
  const named = valuesIn(asked);

  function kindOf(span: Span, at: number): Leftover["kind"] | undefined {
    const words = wordsAt(span);
    const list = lists.find(({ members }) => members.includes(span));
    if (daysNamedIn(words).length > 0) return "value";
    if (list?.hasChoice || list?.isSpaced) return "item";
    if (isCountry(words)) return undefined;
    const [before, after] = [spans[at - 1], spans[at + 1]];
    const [left, right] = [text.slice(before?.end ?? 0, span.start), text.slice(span.end, after?.start)];
    const givenAt = (other: Span | undefined) => (other?.standing === "value" ? wordsAt(other) : "");
    if (CAPITAL.test(words) && CAPITAL.test(givenAt(before)) && ADDS.test(left)) return "item";
    // What follows a number is its unit.
    if (/^[\d.,]+$/.test(givenAt(before)) && !left.trim()) return undefined;
    if (wordsOf(words).some(({ term }) => named.has(term))) return "value";
    const isBesideValue =
      (HAN.test(givenAt(before)) && BESIDE_IN_CHINESE.test(left)) ||
      (HAN.test(givenAt(after)) && BESIDE_IN_CHINESE.test(asked.slice(span.end, after?.start)));
    // Chinese marks no name, but one that stands against a value of its own length is most likely its like.
    if ((isBesideValue || list) && HAN.test(words)) {
      const isAlike = [before, after].some((other) => givenAt(other).length === words.length);
      if (isAlike || isBesideValue) return isAlike ? "value" : "word";
    }
    // The skill's examples show how it is asked for, but the values in them are not this request's.
    if (isAmong(words, shown)) return undefined;
    const isLong = lengthOf(wordsOf(words).filter(({ common }) => !common)) >= LONG_PHRASE;
    const opens = !before || BREAK.test(left) || ADDS.test(left);
    const closes = !after || BREAK.test(right) || ADDS.test(right);
    if (opens && closes && (before || isLong || ADDS.test(right))) return "addition";
    if (BEFORE_CONDITION.test(left) || OPENS_CONDITION.test(words) || (before && isLong)) return "word";
    return INTERJECTION.test(words) ? undefined : "word";
  }

  return spans.flatMap((span, at) => {
    const kind = span.standing === "unknown" && kindOf(span, at);
    return kind ? { text: wordsAt(span), kind } : [];
  });
}
