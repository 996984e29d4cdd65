// Stop words and pleasantries, which routing ignores.

const ENGLISH = `a about after again all also am an and any anything are as at be because been before being both but by
can could d did do does doing don each else for from get give had has have having he help her here him his how i if in into
is it its just kindly know let like ll m may me might mine more much must my need no not now of on onto or other our out
please provide re really s shall she should so some something such t tell than that the their them then there these they
this those to too up us ve very want was we were what when where whether which while who why will with would you your`;

const CHINESE =
  "的了吗呢吧啊呀哦嘛我你您他她它们请帮给把被一下些个这那是在和与及并或也都就还又再想要能可以有么什怎份出";

/** Words and characters that shape a request without saying what it is about. */
export const COMMON_WORDS: ReadonlySet<string> = new Set([...ENGLISH.split(/\s+/), ...CHINESE]);

const PLEASANTRIES = new RegExp(
  [
    String.raw`\b(?:good (?:morning|afternoon|evening|night|day|job)|how(?: are|'re) (?:you|things)(?: doing)?(?: today)?`,
    "how(?:'s| is| was) (?:it going|your day)|what'?s up|(?:nice|glad|good) to (?:meet|see) you|see you(?: later| soon| tomorrow)?",
    "hope (?:you(?: are|'re)|all is) (?:doing )?well|(?:i )?appreciate (?:it|that)|long time no see|how have you been",
    "much (?:appreciated|obliged)|(?:kind|best|warm) regards|cheers,? mate|sorry to (?:bother|trouble) you|no (?:rush|hurry)|thx",
    "have a (?:nice|good|great) (?:day|one|weekend|evening)|who are you|never mind|no problem|well done|take care|got it",
    "(?:sounds|looks) (?:good|great)|(?:many )?thanks?(?: you)?(?: a lot)?|hello|hi|hey|bye|goodbye|cheers|sorry|excuse me|pardon me|everyone",
    String.raw`ok|okay|yes|yeah|yep|nope|sure|cool|great|nice|awesome|perfect|fine|helpful|lol|(?:ha)+|hm+)\b`,
    "(?:早上|上午|中午|下午|晚上|大家|你们|你|您)好|早安|晚安|(?:非常|十分)?(?:谢谢|感谢|多谢)|再见|拜拜|明天见|辛苦|不客气|没关系|对不起|不好意思|打扰(?:一下|了)",
    "(?:今天)?(?:心情|过得)(?:怎么样|不错|很好)|好久不见|吃饭?了[吗没]|周末愉快",
    "很高兴(?:认识|见到)你|你是谁|最近(?:怎么样|好吗|如何)|好的|收到|明白|知道了|没问题|太[好棒]了|不错|哈喽|[哈嗯嗨嘿]+",
  ].join("|"),
  "gi",
);

export function withoutPleasantries(text: string, blank = (_: string) => " "): string {
  return text.replaceAll("’", "'").replace(PLEASANTRIES, blank);
}
