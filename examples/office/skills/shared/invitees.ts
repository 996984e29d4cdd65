// Finds whom a request asks to meet. A name that isn't in the address book is kept, so that it can be refused.
import { folded } from "./text.ts";

const r = String.raw;

export const EQUIPMENT = r`\b(?:projector|whiteboard|flip ?chart|screen|tv|monitor|microphone|mic|speakerphone|catering|coffee|snacks|lunch provided|wheelchair access|video\w*)s?\b|投影仪?|白板|电视|大屏|麦克风|话筒|音响|视频(?:设备|链接|会议)|茶歇|[订带]午?餐`;
export const NO_INVITATIONS =
  /(?:\b(?:do not|don['’]t|no need to) (?:send|mail|email)(?: out| any| the| an)*|\b(?:no|without)(?: sending)?) (?:invit(?:ation|e)s?|e?mails?)\b(?! to)(?: yet)?|先?(?:不要|不用|不必|别|不)发送?(?:邀请|邮件|通知)(?!给)/gi;
const ENGLISH_LIST =
  /\b(?:with|between|including|invit(?:e|ing)|invitations? to) (?!\d)(.+?)(?=[.;!?](?: |$)|$| (?:but|if|who|so|because|on|at|in|for|about|to|from|between|before|after|this|next|today|tomorrow|tonight|every|sometime|early|late|first|as|that|regarding|\w+day|\d\S*|(?:and |then )+(?:book|reserve|send|mail|email|find|invite|get|add|order|make|remind))\b)/gi;
/** Things and times may follow "with" too, and whoever asks needs no invitation. */
const NOBODY =
  /^(?:(?:an?|no|some|enough|room|seats?|space|noon|me|myself|us|them|please)\b|\S+ (?:people|persons|seats|colleagues)$|the (?:agenda|papers|slides)\b|$)/i;
/** A name that is written with capitals ends where they do. */
const CAPITALS = /^\p{Lu}\S*(?: (?:(?:van|von|de[lr]?|da|la|bin|al) )*\p{Lu}\S*)*/u;
const CHINESE_LIST = /(?:和|跟|(?<!参)与|邀请|叫上|通知|参会人员?[:：是有]?)([^，。；！？,;]+)/g;
/** Chinese puts no space after a name, so an unknown one is told by what follows it. */
const CHINESE_NAME =
  /^\s*(?:[a-zÀ-ž][\w@.À-ž -]*|(?!.?[我你他她们会]|大家)\p{sc=Han}{2,3}?(?=$|一起|开|讨论|评审(?!会)|聊|谈|参[加会]|[的在]|[今明后]天|[上下]午|周))/iu;

/** Those who are to be left out. */
export const LEFT_OUT = new RegExp(
  [
    r`(?:\b(?:without|except|but not|leave out)|(?:\b(?:no need to|do not)|\b\w+n['’]t) (?:invite|include)) (?:inviting )?(?!\w+day\b)[A-Z]\p{L}+(?:(?: | or | and )(?!\w+day\b)[A-Z]\p{L}+)*`,
    r`(?:不要|不用|不必|无需|别|不)(?:通知|邀请|叫上?|发给|包括)[^，。；,;]*`,
    r`[^，。；,;]*(?:不|无需|没法|别)(?:用|必|需要?|能|要)?(?:参加|参会|出席|来|叫|通知|邀请)[了他她]?(?=$|[，。；,;])`,
  ].join("|"),
  "gu",
);
/** Whatever else is ruled out names nobody to invite either. */
const RULED_OUT =
  /(?:\b(?:without|except|not|no need to)|n['’]t) [^,.;]*?(?=[,.;]|$| (?:with|on|at|tomorrow|today)\b)|(?:除了|不要?带)[^，。；,;]*/gi;
const IS_THING = new RegExp(`^(?:${EQUIPMENT})$`, "i");

/** `known` holds the address book's names, folded. */
export function inviteesIn(words: string, known: string[]): string[] {
  const chinese = known.filter((name) => /^\p{sc=Han}{2,}$/u.test(name)).sort((a, b) => b.length - a.length);
  const names: string[] = [];
  let rest = words.replace(LEFT_OUT, "").replace(RULED_OUT, "");
  for (const name of chinese) {
    if (rest.includes(name)) names.push(name);
    rest = rest.replaceAll(name, "_");
  }
  for (const [, list = ""] of rest.matchAll(CHINESE_LIST))
    names.push(...list.split(/[、和跟与及]/).flatMap((item) => CHINESE_NAME.exec(item)?.[0].trim() ?? []));
  for (const [, list = ""] of rest.matchAll(ENGLISH_LIST)) {
    const listed = list.split(/,| (?:and|plus|&)(?: |$)/).map((item) => item.trim());
    // After a comma, a name with more words may open a remark about someone, and is kept to be refused.
    const items = listed.map((item, at) =>
      at && list.includes(",") ? item : (CAPITALS.exec(item)?.[0] ?? item),
    );
    // Later in a list, words with no capital that aren't in the address book are another wish.
    const isName = (item: string, at: number) =>
      at === 0 || /^the |[@\p{Lu}]/u.test(item) || known.some((name) => name.includes(folded(item)));
    names.push(...items.filter((item, at) => item !== "_" && !NOBODY.test(item) && isName(item, at)));
  }
  return [
    ...new Map(names.filter((name) => !IS_THING.test(name)).map((name) => [folded(name), name])).values(),
  ];
}
