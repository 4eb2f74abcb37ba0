/** Goes from 0 at `from` to 1 at `to`, with no corner at either. `to` may be the lesser. */
export function smoothStep(from: number, to: number, value: number): number {
  const share = Math.min(1, Math.max(0, (value - from) / (to - from)));
  return share * share * (3 - 2 * share);
}
