/** The "1." of a list ends nothing. */
const SENTENCE_END = /(?<=\S\S[.!?;]\s|[\n。！？；])|(?=(?:,? and|,) then |然后|接着)/;

export function sentencesIn(text: string): string[] {
  return text.split(SENTENCE_END).filter((sentence) => sentence.trim());
}

/** Whether a sentence only gives a fact, such as "The date is March 5", and asks for nothing. */
export function isStatement(sentence: string): boolean {
  const states = /^\s*(?:the|my|our|his|her|its?|their)\b|[是为]/i.test(sentence);
  return states && !/[?？请帮要想需]/.test(sentence);
}
