/** glTF has only seconds, so the rate that a file was made at is found from the times of its keys. */

/** Keys on whole seconds fit every rate, so the likeliest come first. */
const USUAL_RATES = [30, 24, 25, 60, 50, 48, 120, 100, 90, 240, 30_000 / 1001, 24_000 / 1001, 60_000 / 1001];
/** Some exporters round times to a thousandth of a second. */
const NOISE_SECONDS = 0.00051;
const MOST_NOISE_FRAMES = 0.04;
const LEAST_SHARE_ON_FRAMES = 0.9;
const LEAST_KEYS_FOR_OWN_RATE = 8;

export function frameRateOf(keyTimes: Iterable<number>): number {
  const times = [...new Set(keyTimes)].sort((a, b) => a - b);
  const share = (rate: number, origin: number): number =>
    times.filter((time) => Number.isInteger(frameAt(time - origin, rate))).length / times.length;
  const gaps = times.slice(1).map((time, at) => time - times[at]);
  const own = Math.round(1 / gaps.sort((a, b) => a - b)[gaps.length >> 1]);
  const rates =
    times.length >= LEAST_KEYS_FOR_OWN_RATE && own >= 1 && own <= 1000 ? [...USUAL_RATES, own] : USUAL_RATES;
  const fitting = (origin: number, least: number) => rates.find((rate) => share(rate, origin) >= least);
  return (
    fitting(0, 1) ?? fitting(0, LEAST_SHARE_ON_FRAMES) ?? fitting(times[0], LEAST_SHARE_ON_FRAMES) ?? USUAL_RATES[0]
  );
}

/** A time that is off a whole frame only by rounding gives that frame. */
export function frameAt(seconds: number, fps: number): number {
  const frame = seconds * fps;
  const isWhole = Math.abs(frame - Math.round(frame)) < Math.min(NOISE_SECONDS * fps, MOST_NOISE_FRAMES);
  return isWhole ? Math.round(frame) + 0 : frame;
}
