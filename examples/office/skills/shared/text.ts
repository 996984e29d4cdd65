/** Skillwinch reports `code` and `details` as the step's own. */
export function failure(code: string, message: string, details: object = {}): Error {
  return Object.assign(new Error(message), { code, details });
}

/** Other people's text, made safe for one line of Markdown. */
export function markdown(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>|&~]/g, "\\$&");
}

/** A pattern that matches the text as it stands. */
export function literally(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
}

/** For comparing names without regard to case, accents or character width. */
export function folded(text: string): string {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/\s+/g, " ").trim();
}
