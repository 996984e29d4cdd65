// Finds whom a request asks to meet. A name that isn't in the address book is kept, so that it can be refused.
import { EQUIPMENT } from "./shortfall.ts";
import { folded } from "./text.ts";

const ENGLISH_LIST =
  /\b(?:with|between|including|invit(?:e|ing)|invitations? to) (?!\d)(.+?)(?=[.;!?](?: |$)|$| (?:on|at|in|for|about|to|from|between|before|after|this|next|today|tomorrow|tonight|\w+day|\d\S*|(?:and |then )+(?:book|reserve|send|mail|email|find|invite|get|add))\b)/gi;
/** Things and times may follow "with" too, and whoever asks needs no invitation. */
const NOBODY =
  /^(?:(?:an?|no|some|enough|room|seats?|space|noon|me|myself|us|them|please)\b|\S+ (?:people|persons|seats|colleagues)$|the (?:agenda|papers|slides)\b|$)/i;
const CHINESE_LIST = /(?:和|跟|(?<!参)与|邀请|叫上|通知|参会人员?[:：是有]?)([^，。；！？,;]+)/g;
/** Chinese puts no space after a name, so an unknown one is told by what follows it. */
const CHINESE_NAME =
  /^\s*(?:[a-zÀ-ž][\w@.À-ž -]*|(?!.?[我你他她们会]|大家)\p{sc=Han}{2,3}?(?=$|一起|开|讨论|评审(?!会)|聊|谈|参[加会]|[的在]|[今明后]天|[上下]午|周))/iu;

/** Those who are to be left out. */
const LEFT_OUT =
  /(?:\b(?:without|except|but not|no need to|do not)|n't) (?:invit(?:e|ing) |includ(?:e|ing) )?[^,.;]*?(?=[,.;]|$| (?:with|on|at|tomorrow|today)\b)|(?:不要|不用|不必|别|不)(?:通知|邀请|叫|带|发给|包括)[^，。；,;]*|除了[^，。；,;]*|[^，。；,;]*(?:不参加|不用来|不来)/gi;
const IS_THING = new RegExp(`^(?:${EQUIPMENT})$`, "i");

/** `known` holds the address book's names, folded. */
export function inviteesIn(words: string, known: string[]): string[] {
  const chinese = known.filter((name) => /^\p{sc=Han}{2,}$/u.test(name)).sort((a, b) => b.length - a.length);
  const names: string[] = [];
  let rest = words.replace(LEFT_OUT, "");
  for (const name of chinese) {
    if (rest.includes(name)) names.push(name);
    rest = rest.replaceAll(name, "_");
  }
  for (const [, list = ""] of rest.matchAll(CHINESE_LIST))
    names.push(...list.split(/[、和跟与及]/).flatMap((item) => CHINESE_NAME.exec(item)?.[0].trim() ?? []));
  for (const [, list = ""] of rest.matchAll(ENGLISH_LIST)) {
    const items = list.split(/,| (?:and|plus|&)(?: |$)/).map((item) => item.trim());
    names.push(...items.filter((item) => item !== "_" && !NOBODY.test(item)));
  }
  return [
    ...new Map(names.filter((name) => !IS_THING.test(name)).map((name) => [folded(name), name])).values(),
  ];
}
