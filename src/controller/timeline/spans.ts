/** The place of a clip in its track. All times are in seconds. */
export interface SpanOptions {
  /**
   * Default: the end of the previous clip, or 0. A clip that starts before that end cross-fades with the previous clip.
   */
  start?: number;
  /** How long the clip takes to blend in over the tracks below, unless it overlaps the previous clip. Default: 0. */
  fadeIn?: number;
  /** How long the clip takes to blend out, unless it overlaps the next clip. Default: 0. */
  fadeOut?: number;
}

export interface Span {
  start: number;
  end: number;
  fadeIn: number;
  fadeOut: number;
  /** Written by `weigh`. */
  weight: number;
}

/** Sixty steps of 1/60 s must reach the time 1 s, though their sum is a little less than that. */
export const SLACK_SECONDS = 1e-9;

export function checkSeconds(owner: string, key: string, seconds: number): void {
  if (!(seconds >= 0 && seconds < Number.POSITIVE_INFINITY))
    throw new RangeError(`${owner}: ${key} must be 0 seconds or more, not ${seconds}.`);
}

export function checkAboveZero(owner: string, key: string, value: number): void {
  if (!(value > 0 && value < Number.POSITIVE_INFINITY))
    throw new RangeError(`${owner}: ${key} must be above 0, not ${value}.`);
}

/**
 * `isRebuild` means that an animator has changed the clips' lengths while the game runs. Clips that do not fit are then
 * cut, not refused.
 */
export function layOut(
  clips: readonly (SpanOptions & { label: string; seconds: number })[],
  isRebuild = false,
): Span[] {
  const spans: Span[] = [];
  for (const [index, { label, seconds, fadeIn = 0, fadeOut = 0, ...clip }] of clips.entries()) {
    const before = spans.at(-1);
    const start = clip.start ?? before?.end ?? 0;
    for (const [key, value] of Object.entries({ start, fadeIn, fadeOut })) checkSeconds(label, key, value);
    checkAboveZero(label, "seconds", seconds);
    const span = { start, end: start + seconds, fadeIn, fadeOut, weight: 0 };
    spans.push(span);
    if (!before) continue;
    if (!isRebuild && (start < before.start || span.end < before.end - SLACK_SECONDS)) {
      throw new RangeError(
        `${label} (${start} to ${span.end} s) must not start or end before ${clips[index - 1].label} ` +
          `(${before.start} to ${before.end} s). List a track's clips in order, or give it a track of its own.`,
      );
    }
    before.end = Math.max(before.start, Math.min(before.end, span.end));
    if (before.end > start + SLACK_SECONDS) before.fadeOut = span.fadeIn = before.end - start;
  }
  return spans;
}

/** Gives each span its weight at the time in `clock[0]`. Leaves the weights' sum, which is at most 1, in `clock[1]`. */
export function weigh(spans: readonly Span[], clock: Float64Array): void {
  const time = clock[0];
  let total = 0;
  for (let k = 0; k < spans.length; k++) {
    const span = spans[k];
    const since = time - span.start;
    const until = span.end - time;
    const rise = span.fadeIn > 0 ? Math.max(0, Math.min(1, since / span.fadeIn)) : 1;
    const fall = span.fadeOut > 0 ? Math.min(1, until / span.fadeOut) : 1;
    span.weight = since >= -SLACK_SECONDS && until > SLACK_SECONDS ? rise * fall : 0;
    total += span.weight;
  }
  if (total > 1) for (let k = 0; k < spans.length; k++) spans[k].weight /= total;
  clock[1] = Math.min(total, 1);
}
