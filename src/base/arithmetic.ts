// Decimal arithmetic, in which 0.1 + 0.2 is 0.3 and a long number drops no digit.

import type { Decimal } from "decimal.js";
import { loadLibrary } from "./libraries.ts";
import { isLong, type Numeric, readNumber } from "./numbers.ts";
import { once } from "./package.ts";

/** Bounds the work that a few characters, such as 1e999999999, can ask for. */
const MAX_DIGITS = 5000;
/** A quotient that never ends is cut at this many digits more than the dividend has. */
const SPARE_DIGITS = 40;

const exactType = once(() =>
  loadLibrary<typeof Decimal>("decimal.js").clone({ defaults: true, precision: 4 * MAX_DIGITS }),
);

export function exactly(operands: Numeric[], work: (...decimals: Decimal[]) => Decimal): Numeric {
  const decimals = operands.map((operand) => new (exactType())(String(operand)));
  if (decimals.some((each) => !(Math.abs(each.e) <= MAX_DIGITS && each.precision() <= MAX_DIGITS)))
    throw new Error(`arithmetic takes numbers of up to ${MAX_DIGITS} digits`);
  return readNumber(work(...decimals).toFixed());
}

/** Past 2^53 a double skips whole numbers, so a result of that size can't be left to one. */
function needsExact(value: unknown): boolean {
  return isLong(value) || (Number.isFinite(value) && Math.abs(value as number) > Number.MAX_SAFE_INTEGER);
}

function operation(quick: (a: number, b: number) => number, exact: (a: Numeric, b: Numeric) => Numeric) {
  return (a: Numeric, b: Numeric): Numeric => {
    const result = quick(Number(a), Number(b));
    const isSettled = [a, b, result].every(Number.isSafeInteger) || [a, b].some(isNotFinite);
    return isSettled ? result : exact(a, b);
  };
}

/** As after a division by zero. */
export const isNotFinite = (value: Numeric): boolean => !isLong(value) && !Number.isFinite(value);

/** A fraction that fills a double, such as that of 2 / 3, is itself rounded, so its last digits mean nothing. */
const isRounded = (value: Numeric): boolean =>
  typeof value === "number" && !Number.isInteger(value) && Number(value.toPrecision(15)) !== value;

export const add = operation(
  (a, b) => a + b,
  (...operands) => exactly(operands, (a, b) => a.plus(b)),
);
export const subtract = operation(
  (a, b) => a - b,
  (...operands) => exactly(operands, (a, b) => a.minus(b)),
);
export const multiply = operation(
  (a, b) => a * b,
  (...operands) =>
    operands.some(isRounded) && !operands.some(needsExact)
      ? Number(operands[0]) * Number(operands[1])
      : exactly(operands, (a, b) => a.times(b)),
);
export const remainder = operation(
  (a, b) => a % b,
  (...operands) => exactly(operands, (a, b) => a.mod(b)),
);
/** The quotient of two ordinary numbers is the double nearest to the true one. */
export const divide = operation(
  (a, b) => a / b,
  (...operands) => {
    const quotient = exactly(operands, (a, b) =>
      exactType()
        .clone({ precision: a.precision(true) + SPARE_DIGITS })
        .div(a, b),
    );
    return [...operands, Number(quotient)].some(needsExact) ? quotient : Number(quotient);
  },
);
