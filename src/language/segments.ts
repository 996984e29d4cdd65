import { once } from "../base/package.ts";

const segmenter = once(() => new Intl.Segmenter("zh", { granularity: "word" }));

/** The words of a Chinese text, which has no spaces to end them. */
export const chineseWordsIn = (text: string): Intl.Segments => segmenter().segment(text);
