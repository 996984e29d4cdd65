import { InputError } from "../base/errors.ts";

const PAGE_CHARACTERS = 40_000;

/** The part of a long text that begins at `offset`. `along` is what the next call needs besides its offset. */
export function pageOf(text: string, offset: number, along = ""): string {
  if (offset > 0 && offset >= text.length)
    throw new InputError("INPUT_INVALID", `The offset is past the end, which is at ${text.length}.`);
  const full = offset + PAGE_CHARACTERS;
  const splitsCharacter = (text.codePointAt(full - 1) ?? 0) > 0xffff;
  const end = splitsCharacter ? full - 1 : full;
  const more =
    end < text.length
      ? `\n\n[${text.length - end} more characters. Call again with ${along}offset ${end}.]`
      : "";
  return text.slice(offset, end) + more;
}
