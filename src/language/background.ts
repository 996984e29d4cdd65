// Parts what a request asks for from the story that it tells first: "My host cancelled, so book me a hotel".

const PHRASE_END = /(?<=[,.;!?]\s|[\n，。；！？])|(?= (?:so|but|because|and (?:I|we|now)) )/;
/** English opens a story with its subject. Chinese marks what has already happened. */
const NARRATES =
  /^\s*(?:(?:and|but|so|because) )?(?:i|we|he|she|they|it|there|my|our|his|her|their|the|this|all|some\w+)\b|[了过昨刚]|之前|上[周次]|已经|还[剩在]/i;
const ASKS =
  /[?？请帮要想需给吗吧]|^[那就先]*[把将]|麻烦|一下|\b(?:needs?|wants?|should|must|please|like|have to|can (?:i|you)|could you)\b/i;

const narratesOnly = (phrase: string) => NARRATES.test(phrase) && !ASKS.test(phrase);
const phrasesIn = (text: string) => text.split(PHRASE_END).filter((phrase) => phrase.trim());

export const isStory = (text: string): boolean => phrasesIn(text).every(narratesOnly);

/** The whole text in order, cut at its commas and conjunctions. */
export function markBackground(text: string): { phrase: string; isBackground: boolean }[] {
  const phrases = phrasesIn(text);
  const narrates = phrases.map(narratesOnly);
  // Where all of it reads as a story, the point comes last.
  if (!narrates.includes(false)) narrates[narrates.length - 1] = false;
  return phrases.map((phrase, at) => ({ phrase, isBackground: narrates[at] === true }));
}
