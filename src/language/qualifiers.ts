// How a request frames what it asks for, and how it adds an alternative or a condition to it.

/** Words that go with any request for anything, beside the common ones, so that no skill needs to speak of them. */
export const FRAMING = new RegExp(
  [
    String.raw`\b(?:(?:(?:take|have) a )?look(?: up| at)?|remind me(?=,|$)|mind|checking|find(?: out)?|show|see|check|fetch|say|go|ahead|try|wonder(?:ing)?|quick(?:ly)?|asap`,
    "retrieve|first(?:ly)?|second(?:ly)?|next(?=,)|last(?:ly|(?=,))|finally|additionally|moreover|furthermore|specifically|respectively|maybe|perhaps",
    String.raw`right|away|current(?:ly)?|today|latest|moment|exact(?:ly)?|roughly|possible|many|left|pls|plz|pull up|happen|idea|chance|whats|hows|dear|nothing)\b`,
    "劳驾|烦请|拜托|告知|咨询|方便的话|有空的话|来着|啥样|麻烦|帮忙|帮我|告诉|知道|了解|想问|请问|查询|查看|查查|看看|看下|查下|一下|现在|目前|当前|今天|今日|最新|尽快|马上|赶紧|首先|然后|同时|另外|最后",
    "怎么样|怎样|如何|多少|情况|是否|有没有|还有|还剩|咋样|[查看问快]|[这那一][篇张段条块首本封台]",
  ].join("|"),
  "gi",
);

/** What stands between the things of which a request wants any, or all. Chinese may list with spaces alone. */
export const BETWEEN_ALTERNATIVES =
  /^(?:,? (?:and\/or|or(?: else| maybe| perhaps)?) (?:(?:in|for|of|to|at|on|the) )*|\s?[,，]?(?:或者?是?|还是|要么)\s?)#?$/iu;
/** Chinese conjunctions whose characters aren't all common ones. */
export const CONJUNCTION = /^(?:或者是?|要么|以及|跟)$/;
export const CLOCK_TIME = /\d\d?(?::\d\d|\s?[ap]m\b|点)/gi;
/** What makes a number a bound, as in "4 or more", where the "or" offers no alternative. */
export const OR_BEYOND =
  /(?<=\d\S* (?:\w+ )?)or (?:more|less|fewer|above|below|higher|lower|over|under|later|earlier|better|so)\b|或?以[上下内]/gi;
/** A word that adds one more thing. */
export const ADDS = /\b(?:and|or|plus|also|as well as|but|then)\b|[&+/、]|[和与及跟或]|还是/i;
/** The end of what leads into a condition on the task, as in "in euros". */
export const BEFORE_CONDITION =
  /\b(?:in|for|at|on|by|from|as|with|before|after|not|no) (?:(?:an?|the|my|our) )?$/i;
/** The start of a condition whose first word is no common one. */
export const OPENS_CONDITION =
  /^(?:without|via|per|except|excluding|including|since|until|under|over|only)\b|^(?:[用按以从只]|[换转改]成|除了|不[含要包])/i;
/** What may stand between the words of one phrase, as in "water the plants". */
export const INSIDE_PHRASE = /^ (?:(?:an?|the|my|our|his|her|its|their|of|some|all|me|us) )*$/i;
/** What ties a Chinese qualifier to the value or the subject beside it. */
export const BESIDE_IN_CHINESE = /^\s?的?\s?$/;
/** An order to carry out what the request has only asked about. */
export const DO_IT =
  /(?<=\b(?:and|then|so),? )(?:just )?(?:do (?:it|that|so)|go ahead)(?=\s*(?:[.!,;]|$|if\b|please\b))|就(?:照办|去办|办了|执行)吧?/gi;
