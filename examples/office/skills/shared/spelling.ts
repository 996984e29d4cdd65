// Spells the numbers, times and lengths of a request in one way, so that each needs one pattern.
const r = String.raw;
const SMALL =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(
    " ",
  );
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const ENGLISH = new RegExp(
  r`\b(?:(${TENS.join("|")})(?:[ -](${SMALL.join("|")}))?|(${SMALL.join("|")}))\b`,
  "g",
);
const DIGITS = "零一二三四五六七八九";
const NUMERAL = "(?:[二三四五六七八九]?十[一二三四五六七八九]?|[一二两俩三四五六七八九])";
/** Only what is counted is a number: 一起 and 张三 hold none. */
const CHINESE = new RegExp(
  `${NUMERAL}(?=(?:[到至]?${NUMERAL})?[来多几]?(?:[点刻分人位名座]|个半|个?多?(?:小时|钟头)|个[人同座]))|(?<=点|容纳|坐下?|人数)${NUMERAL}(?![个起下间场])`,
  "g",
);

export const MONTH = r`(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)\b`;
export const UP_TO = "(?:[-–~到至]|to|until|till)";
export const COUNT = r`(?:\d+|${NUMERAL}|\b(?:${SMALL.join("|")}|a)\b)`;
/** These look like numbers or times of day, and are neither. */
const NO_WISH =
  /[一两三几]点(?=问题|建议|意见)|(?<=[早晚快大小静])一点|\b(?:1|one)[:-](?:on-)?(?:1|one)\b|good (?:morning|afternoon|evening)|(?:早上|[上下]午|晚上)好/g;

function chineseValue(numeral: string): number {
  const digit = (word: string) => DIGITS.indexOf(word.replace(/[两俩]/, "二"));
  const [tens = "", ones] = numeral.split("十");
  return ones === undefined ? digit(tens) : 10 * digit(tens || "一") + digit(ones || "零");
}

/** The value of what `COUNT` matches. */
export function countOf(count = ""): number {
  if (/^\d/.test(count)) return Number(count);
  return /^[a-z]/.test(count) ? SMALL.indexOf(count === "a" ? "one" : count) : chineseValue(count);
}

export function inDigits(text: string): string {
  const small = (word = "zero") => SMALL.indexOf(word);
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(NO_WISH, " ")
    .replace(ENGLISH, (_, tens, ones, alone) =>
      String(tens ? 20 + 10 * TENS.indexOf(tens) + small(ones) : small(alone)),
    )
    .replace(
      CHINESE,
      (numeral, at, all) =>
        `${/[一二两三四五六七八九]/.test(all[at - 1] ?? "") ? "-" : ""}${chineseValue(numeral)}`,
    )
    .replace(/\bhalf a dozen\b/, "6")
    .replace(/\ba dozen\b/, "12")
    .replace(/\ba couple (?:of )?/, "2 ")
    .replace(/点([13])刻/g, (_, quarters) => `点${15 * quarters}分`)
    .replace(/1刻钟|(?:a )?quarter of an hour/, "15 minutes")
    .replace(/(?<=\b(?:at|from|until) )([01]\d|2[0-3])([0-5]\d)\b(?! \w+ (?:st|street|road|ave))/g, "$1:$2")
    .replace(/\bnoon\b/g, "12:00pm")
    .replace(/\b(\d\d?)\.([0-5]\d)(?= ?[ap]\.?m\b)|(?<=\bat )(\d\d?)\.([0-5]\d)\b/g, "$1$3:$2$4")
    .replace(/\b(\d\d?) (15|30|45)(?= ?[ap]\.?m\b)|(?<=\bat )(\d\d?) (15|30|45)\b(?![ -]?min)/g, "$1$3:$2$4")
    .replace(/\bhalf past (\d+)/g, "$1:30")
    .replace(/\b(?:a )?quarter past (\d+)/g, "$1:15")
    .replace(/\b(?:a )?quarter to (\d+)/g, (_, hour) => `${hour - 1 || 12}:45`)
    .replace(/half an hour|(?<!and a )half[- ]hour|(?<![\d个点])半个?(?:小时|钟头)/, "30 minutes")
    .replace(/\ban hour\b|\bhour-long\b(?<!\d.hour-long)/, "1 hour")
    .replace(/(\d+)(?: hours? and a half| and a half hours?|个半(?:小时|钟头))/, "$1.5 hours")
    .replace(/(?<=\bat )(\d\d?)h(\d\d)?\b/, (_, hour, minutes = "00") => `${hour}:${minutes}`)
    .replace(/\b(?:busy|away|out|not free|not available) (until|till|before|after)\b/, (_, side) =>
      side === "after" ? "before" : "after",
    )
    .replace(/(?<=点半?)[以之]?([前后])我?们?都?(?:没空|不行|有事|不在)/, (_, side) =>
      side === "前" ? "后" : "前",
    )
    .replace(/\b(\d)h(\d\d)\b/, "$1 hours $2 minutes")
    .replace(/\b(?:not before|no earlier than)\b|不要?早于|最早(?!的)/g, " after ")
    .replace(/\b(?:not after|no later than)\b|不要?晚于|最[晚迟](?!的)/g, " before ");
}
