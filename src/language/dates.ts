// The words that decide whether a date which chrono found can be trusted.

/** Chrono misreads these English phrases, and reads their Chinese equivalents rightly. */
export const DATE_SYNONYMS: [RegExp, string][] = [
  [/\b(?:the )?day after tomorrow\b/gi, " 后天 "],
  [/\b(?:the )?day before yesterday\b/gi, " 前天 "],
];

/** Words that make a date the anchor of another one: "a week from today", "the day before 2027-03-01". */
export const DATE_OFFSET =
  /\b(?:days?|weeks?|(?:fort)?nights?|months?|years?)\s+(?:from|after|before|ago)\b|(?<![今明昨前后])[天周月年]\s*[以之]?[前后]|[前后][一两二三四五六七八九十\d]+[天周]|[上下]个?(?:周|星期|礼拜|月)/i;

/** A match that is a time of day or a short duration, which chrono dates today. */
export const CLOCK_ONLY =
  /^now$|^(?:现在|立刻|立即|即刻|[上中下]午|早上|晚上|夜晚?|凌晨)[^天日号周期]*$|^(?:for|in|within|after|next|last|past|this)\b.*(?:hour|hr|min|sec|\d ?[hms]\b)|(?:hours?|minutes?|seconds?) (?:ago|later)$|小时|分钟|秒/i;

/** A match that is a period, or whose day and month can be swapped, as in 01/02/2027. */
export const AMBIGUOUS_DATE =
  /\b(?:days?|weeks?|months?|years?)\b|[\d一两二三几半]\s*[天日][内后]|(?<![\d/.-])\d{1,2}[/.-]\d{1,2}[/.-]\d/i;

/** A time that any request may name, and that changes no skill's task. */
export const ANY_TIME = new RegExp(
  [
    String.raw`\b(?:tomorrow|yesterday|tonight|(?:(?:this|next|last) )?(?:morning|afternoon|evening|week(?:end)?|month|year|(?:mon|tues|wednes|thurs|fri|satur|sun)day)`,
    String.raw`january|february|march|april|may|june|july|august|september|october|november|december)\b`,
    String.raw`[明昨前后][天日晚早年]|(?:[本这上下]个?)?(?:周|星期)[一二三四五六日天]|[本这上下]个?(?:周|星期|月)|[上中下]午|晚上|今[晚年]|(?<=\d ?)[年月日号点]`,
  ].join("|"),
  "gi",
);
