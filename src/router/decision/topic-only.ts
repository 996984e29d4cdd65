// A keyword names a skill's topic, and not what is wanted with it. This finds the requests that plainly want something else.
import { ordersAlteration, roleOf } from "../../language/actions.ts";
import { markBackground } from "../../language/background.ts";
import { ANSWERS, asksAboutTopic } from "../../language/topic-questions.ts";
import type { Skill } from "../../skill/manifest.ts";
import type { LexicalMatch } from "../lexical-match.ts";
import { claimsOf, termsOf } from "./claims.ts";
import { isAuthorsWording } from "./triggered.ts";

const roleIn = (skill: Skill) => roleOf(claimsOf(skill).sentences[0] ?? "");

/** What a skill reads may hold the answer to a question, but a skill that only acts has none to give. */
function isQuestion(skill: Skill, text: string): boolean {
  return (
    (roleIn(skill) ?? "reads") !== "reads" &&
    asksAboutTopic(text) &&
    !ANSWERS.test(claimsOf(skill).everything) &&
    !skill.examples.some(asksAboutTopic)
  );
}

/**
 * "Renew my lease" would alter what a skill only reads or creates. That must be the thing that its purpose names, since
 * "change my tire" is a fair request for a skill that books a garage. A later phrase may still ask for the skill itself.
 */
function isOtherAction(skill: Skill, text: string): boolean {
  const { purpose, everything, known } = claimsOf(skill);
  const [first = "", ...later] = markBackground(text).flatMap(({ phrase, isBackground }) =>
    isBackground ? [] : phrase,
  );
  const holdsAny = (phrase: string, terms: Set<number>) =>
    [...termsOf(phrase)].some((term) => terms.has(term));
  return (
    (roleIn(skill) ?? "acts") !== "acts" &&
    ordersAlteration(first, everything) &&
    holdsAny(first, termsOf(purpose)) &&
    !holdsAny(later.join("\n"), known)
  );
}

/** What the whole request is, if it is no request for this skill. */
export function onlySharesTopic(skill: Skill, whole: LexicalMatch, document: number): string | undefined {
  if (isAuthorsWording(whole, document)) return undefined;
  if (isQuestion(skill, whole.text)) return "a question about its topic";
  return isOtherAction(skill, whole.text) ? "another action" : undefined;
}
