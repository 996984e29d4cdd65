export const LANGUAGES = ["en", "zh"] as const;
export type Language = (typeof LANGUAGES)[number];

/** What a model is told to call each. */
export const LANGUAGE_NAMES: Record<Language, string> = { en: "English", zh: "Chinese" };

/** Chinese requests often carry English names, so two Han characters weigh as much as three words. */
export function languageOf(text: string): Language {
  const opening = text.slice(0, 2000);
  const han = opening.match(/\p{Script=Han}/gu)?.length ?? 0;
  const words = opening.match(/[a-z]+/gi)?.length ?? 0;
  return han > 0 && han * 1.5 >= words ? "zh" : "en";
}
