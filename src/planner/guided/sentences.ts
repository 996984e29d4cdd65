/** The "1." of a list ends nothing. */
const SENTENCE_END = /(?<=\S\S[.!?;]\s|[\n。！？；])|(?=(?:,? and|,) then |然后|接着)/;

export function sentencesIn(text: string): string[] {
  return text.split(SENTENCE_END).filter((sentence) => sentence.trim());
}
