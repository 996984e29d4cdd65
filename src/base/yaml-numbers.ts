// Long numbers in YAML, for the runtime and the studio.
import { isLong, type LongNumber, readNumber } from "./numbers.ts";

/** The number that a plain scalar spells, if a double would change it. */
export function longNumberIn(scalar: string): LongNumber | undefined {
  const number = readNumber(/^0(x[\da-f]+|o[0-7]+|b[01]+)$/i.test(scalar) ? String(BigInt(scalar)) : scalar);
  return isLong(number) ? number : undefined;
}

/** Digits with a leading zero, such as a postcode, are text unless a schema wants a number. */
export const isPadded = (scalar: string): boolean => /^\+?0\d+$/.test(scalar);
