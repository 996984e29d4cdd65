// Where sentences and clauses end, and the words that show what a clause asks for.

/** The "1." of a list ends nothing. */
const SENTENCE_END = /(?<=\S\S[.!?;]\s|[\n。！？；])|(?=(?:,? and|,) then |然后|接着)/;

export function sentencesIn(text: string): string[] {
  return text.split(SENTENCE_END).filter((sentence) => sentence.trim());
}

const STATES =
  /^\s*(?:(?:the|my|our|his|her|its?|their|this|these|here|i|we|he|she|they)\b.*?(?:\b(?:is|am|are|was|were|ha[sd]|have)|['’](?:s|m|re))\b|(?:i|we|my|our|been) )|是|(?<![设改换调定置转译存])为|\d岁/i;
const ASKS =
  /[?？请帮要想需把将吗呢几哪谁怎查]|什么|多少|是否|\b(?:need|want|should|must|please|like|wonder|looking|to be)/i;

/** Whether a sentence only gives a fact, such as "The date is March 5", and asks for nothing. */
export function isStatement(sentence: string): boolean {
  return STATES.test(sentence) && !ASKS.test(sentence);
}

/** The end of a sentence, or a conjunction that may begin another task. */
export const CLAUSE_BOUNDARY =
  /[.!?;](?:\s+|$)|[\n。！？；]|,?\s(?:and then|and also|and|then|also|plus|after that|as well as)\s|[,，]?(?:并且|然后|接着|同时|另外|顺便|以及|最后|并(?![发行购列])(?<![合兼归]并))|[,，]再/i;
/** Chinese adds a second task with a comma and "also", where English would start a clause. */
export const ALSO_CLAUSE = /[,，][^,，。]*(?:也(?![许就])|还要|还得)/;
/** A request to repeat an earlier turn, such as "the same for Rome". */
export const SAME_AGAIN =
  /\b(?:the same(?: thing)?|likewise|(?:do|run|repeat) (?:it|that|this)(?: again)?) (?:for|with|but|on|in)\b|^(?:now |and )?same (?:for|with|but)\b|同样|照样|也一样|再来一[次遍份]/i;
/** What leads into a further task, and not into more about the last one. */
export const BEFORE_NEXT_TASK = /(?:\b(?:then|also|after that),?|然后|接着|另外|顺便|[,，]再)\s*$/i;
/** The first words of a clause that is a task of its own. */
export const OPENS_TASK = /^(?:(?:then|also|after that)\b|(?!tell|show|give|let)[a-z]+ me\b|再|帮我|给我)/i;
export const ASKS_FOR_REMOVAL =
  /^(?:(?:please|can you|could you|then) )*(?:delete|cancel|erase|terminate)\b|^(?:请|帮我)*(?:删除|删掉|取消|注销)/i;
export const SPEAKS_OF_REMOVAL = /delet|cancel|eras|terminat|remov|clean|删|取消|注销|清/i;
/** Tasks that need no step, because the model that writes the answer does them with the results. */
export const FOR_THE_ANSWER =
  /\b(?:tell|say|echo|repeat|explain|summari[sz]e|compare|show|list|answer|total|add|sum|suggest|recommend|which|what|how)\b|告诉|解释|总结|比较|对比|说明|合计|建议|哪|多少/i;
/** An order to make something on a topic. */
export const ON_A_TOPIC = [
  /\b(?:write|compose|draw|paint|invent|make up|tell|sing|create|generate)(?: me| us)? an? (?<thing>[^,.;]{1,40}?) (?:about|on|featuring) (?<topic>[^,.;]+)/i,
  /[写画编讲唱][^，。；]{0,4}(?:关于|有关|以)(?<topic>[^，。；]{1,30})的(?<thing>[^，。；]{1,12})/,
];
