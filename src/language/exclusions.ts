// Finds what a skill's description says that the skill is not for.

/** To the end of the sentence. A full stop inside a word, as in draw.io, doesn't end one. */
const REST = String.raw`((?:[^.;!?\n。；！？]|\.(?=\w)){1,400})`;
const DO_NOT = "(?:不要|不能|不可|不得|不应该?|请勿|切勿|禁止|不)";
const USE_THIS = "(?:使用|调用|触发|用)(?:本|此|该|这个)(?:技能|工具| ?skill)";
/** "Does not delete events" names a task, where "does not need a key" doesn't. */
const CHANGES = String.raw`(?:create|edit|modif(?:y|ie)|change|update|delete|remove|cancel|send|write|book|deploy)s?\b`;
const CHANGES_IN_CHINESE = "(?:创建|新建|编辑|修改|更改|更新|删除|取消|发送|写入|预订|部署|发布)";
/** Another skill, as in "use calendar-edit". */
const SKILL_NAME = String.raw`\x60?[a-z\d]+(?:[-_][a-z\d]+)+\x60?`;
const OPENINGS = [
  String.raw`\b(?:do not|don['’]t|never|avoid|(?:should|must) not(?: be)?) (?:use?|trigger|activate|invoke|call|load)(?:e?d|ing)?(?: (?:it|this(?: skill| tool)?))? (?:for|when|if|on|to)\b:?`,
  String.raw`(?:(?<=^|[.;,(—–-] ?|\bbut |\bis )not|\bnot (?:intended|meant|suitable|designed)) for\b:?`,
  String.raw`(?<=^|[.;] )(?:skip (?:only )?(?:for|when|if)|use [\w-]+ instead (?:for|when|if)|does not (?:handle|cover|support)|no support for|not used (?:for|to))\b`,
  "(?<=^|[.;] )(?:out of scope|anti-triggers?|excluded):",
  String.raw`(?<=^|[.;,] |\b(?:it|this skill|but) )(?:cannot|can['’]t|does not|doesn['’]t|will not|won['’]t|never|(?:is )?(?:unable|not able) to) (?=${CHANGES})`,
  `${DO_NOT}(?:适用于|适合|用于|用来|用在|(?:适用|触发)(?:的?(?:场景|范围|情况))?(?=[:：]))[:：]?`,
  String.raw`${DO_NOT}${USE_THIS}(?:来|去|进行|处理|[:：])?(?=[^，,。；！\s])`,
  String.raw`(?<=^|[，。；,;：\s但]|技能|工具)(?:不支持|不负责|不处理|不提供|不涉及|不包括|(?:不能|不会|不可以?|无法|不)(?=${CHANGES_IN_CHINESE}))`,
];
/** The condition comes first: "To delete events, don't use this skill". */
const CONDITIONS = [
  String.raw`(?:when|if|for|to) ([^.;!?\n]{1,200}?),? (?:(?:do not|don['’]t|never) (?:use|trigger|call) (?:it|this)(?: skill| tool)?(?=[.;!\n]|$)|use [^.;\n]{1,60} instead|(?<=, )(?:use|see) (?:the )?${SKILL_NAME}(?: skill)?(?=[.;]|$))`,
  String.raw`(?:如果|若|当|如)?(?:用户|你)?(?:需要|想要|要求|要|需|想)?([^。；！？\n，]{1,100}?)(?:的?时候?|的话|的情况下?|等?场景下?)?[，,]?\s?(?:请?${DO_NOT}${USE_THIS}(?=[，,。；！\n]|$)|请改用|请勿(?:调用|使用|触发)(?=[。；！\n]|$)|请(?:使?用|走) ?${SKILL_NAME})[^。；！？\n]*`,
];
const EXCLUSION = new RegExp(
  `(?:${OPENINGS.join("|")})${REST}|(?<=^|[.;] |[。；！？，])(?:${CONDITIONS.join("|")})`,
  "gim",
);
const EXCLUDING_LINE =
  /\b(?:do not|don't|never) use (?:it |this (?:skill )?)?for\b.*|(?:不要用于|不适用于).*/gi;
const EXCLUDING_SECTION = /^#+ (?:when not to use|do not use|不适用).*(?:\n(?!#).*)*/gim;
/** What follows names an exception or another skill. */
const TAIL = /\b(?:unless|except)\b.*|[,(—]? ?\b(?:use|see) [\w -]+ instead.*|(?:除非|请改?用|请使用).*/i;
const BETWEEN_ITEMS = /,|\bn?or\b|[()，、（）]|或者?/i;

/** In "创建、修改或删除日程" each verb has the last one's object. */
function withSharedObject(items: string[]): string[] {
  const object = /^\p{sc=Han}{2}(\p{sc=Han}{2,})$/u.exec(items.at(-1) ?? "")?.[1] ?? "";
  return items.map((item) => (/^\p{sc=Han}{2}$/u.test(item) ? item + object : item));
}

/** Parts a description into what the skill is for, and each thing that it says it is not for. */
export function splitExclusions(description: string): { wanted: string; unwanted: string[] } {
  const unwanted: string[] = [];
  const wanted = description.replace(
    EXCLUSION,
    (_all, listed?: string, english?: string, chinese?: string) => {
      const items = (listed ?? english ?? chinese ?? "").replace(TAIL, "").split(BETWEEN_ITEMS);
      unwanted.push(...withSharedObject(items.map((item) => item.trim()).filter(Boolean)));
      return "";
    },
  );
  return { wanted, unwanted };
}

export function withoutExclusions(body: string): string {
  return body.replace(EXCLUDING_SECTION, "").replace(EXCLUDING_LINE, "");
}
