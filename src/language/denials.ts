// Finds the parts of a skill's text that may say what the skill doesn't do, in whatever words.
// exclusions.ts knows the usual forms of such a sentence for certain. This only looks for a negation or a referral.

const NEGATION =
  /\b(?:not|never|no|nor|cannot|unable|unsupported|avoid|exclud\w+|except|rather than|anti-triggers?)\b|n['’]t\b|不(?![同断仅但少错管论止过])|没有|没法|无法|无权|勿|(?<![分区识级类个特性告差鉴辨派])别|禁止|排除/i;
/** Sends the reader elsewhere, so what stands before it is ruled out too. */
const REFERRAL =
  /\b(?:instead\b(?! of)|elsewhere|(?:out of|outside|beyond) (?:\w+ ){0,3}scope|belongs? (?:to|in|with)|handled by|(?:another|a different|other) (?:skill|tool))|请改?用|请使用|改用|之外|除外|[其别][他它的]技能|(?:\b(?:use|see|try|prefer|call)(?: the)? |[用走给见到] ?)(?:`[\w:-]+`|[a-z\d]+(?:[-_][a-z\d]+)+(?![\w-]| [a-z]+ [a-z]))/i;
/** Such a sentence tells of the user's situation, in which something may well not work. */
const SAYS_WHEN =
  /^\W*(?:also |always )?(?:use|trigger|invoke|apply|reach)\b|\beven (?:if|when)\b|^(?:适用|触发|用于|即使)|时(?:使用|触发)/i;
/** Spares the user something, and rules out no task. */
const NOT_NEEDED =
  /\bno need\b|(?:\bnot|n['’]t|\bnever) (?:need|require)|\b(?:needs?|requires?) no\b|\bno\b(?=[^,]* (?:needed|required)\b)|不[需必]/gi;
const OF_THE_SKILL = /\bthis (?:skill|tool)\b|(?:本|此|该|这个) ?(?:技能|工具|skill)/i;
const SENTENCE_END = /(?<=[.!?])\s+|[;\n。；！？]/;
const LAST_CLAUSE = /[,:(—，：（][^,:(—，：（]*$/;
const QUOTED = /"[^"\n]*"|“[^”\n]*”|「[^」\n]*」|(?<!\w)'.{2,80}?'(?!\w)/g;

export const hasNegation = (text: string): boolean => NEGATION.test(text);

/**
 * A description's first sentence says what the skill does, whatever else it says. A body mostly says no about how to do
 * the work, so only its sentences about the skill itself count. Quoted text is a user's words, and denies nothing.
 */
export function splitDenials(description: string, body: string): { affirmed: string[]; denied: string } {
  const sentencesOf = (text: string) =>
    text
      .replace(QUOTED, " ")
      .split(SENTENCE_END)
      .filter((one) => one.trim());
  const sentences = [
    ...sentencesOf(description),
    ...sentencesOf(body).filter((one) => OF_THE_SKILL.test(one)),
  ];
  const parts = sentences.map((sentence, at) => {
    const read = sentence.replace(NOT_NEEDED, (found) => " ".repeat(found.length));
    const marker = Math.min(...[NEGATION, REFERRAL].map((one) => one.exec(read)?.index ?? sentence.length));
    if (marker === sentence.length) return [sentence, ""];
    const clause = sentence.slice(0, marker).search(LAST_CLAUSE);
    const from = SAYS_WHEN.test(sentence) ? marker : at > 0 ? 0 : clause < 0 ? marker : clause;
    return [sentence.slice(0, from), sentence.slice(from)];
  });
  return {
    affirmed: [...parts.flatMap(([said]) => said || []), ...(description.match(QUOTED) ?? [])],
    denied: parts.map(([, denied]) => denied).join("\n"),
  };
}
