/** One NaN that is stored spreads to every later result, so the numbers that a game hands in are checked first. */

export function checkFinite(what: string, value: number): void {
  if (!Number.isFinite(value)) throw new RangeError(`${what} must be a finite number, not ${value}.`);
}

/** Infinity is allowed. It takes whatever is under way to its end. */
export function checkElapsed(seconds: number): void {
  if (!(seconds > Number.NEGATIVE_INFINITY)) throw new RangeError(`Cannot move on by ${seconds} seconds.`);
}

export function checkAllFinite(what: string, values: ArrayLike<number>): void {
  for (let k = 0; k < values.length; k++)
    if (!Number.isFinite(values[k])) throw new RangeError(`${what} must hold finite numbers, not ${values[k]}.`);
}

export function checkFrames(what: string, frames: number, least = 0): void {
  if (!(Number.isInteger(frames) && frames >= least))
    throw new RangeError(`${what} is a whole number from ${least}, not ${frames}.`);
}
