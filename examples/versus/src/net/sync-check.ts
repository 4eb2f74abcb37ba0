import type { MatchSnapshot } from "../game/match.js";

/** Compares the two peers' confirmed frames. Over a real network, they would send each other these checksums. */
export class SyncCheck {
  /** The peers agree on every frame up to this one. */
  agreedFrame = 0;
  /** The first frame on which they differ. */
  desyncFrame: number | undefined;
  /** The checksums of the frames that only one peer has confirmed so far. */
  readonly #waiting = new Map<number, number>();

  report(frame: number, snapshot: MatchSnapshot): void {
    if (this.desyncFrame !== undefined) return;
    const [own, other] = [checksumOf(snapshot), this.#waiting.get(frame)];
    if (!this.#waiting.delete(frame)) this.#waiting.set(frame, own);
    else if (own === other) this.agreedFrame = frame;
    else this.desyncFrame = frame;
  }
}

/** FNV-1a, over every bit of every number. */
function checksumOf(snapshot: MatchSnapshot): number {
  let sum = 0x811c9dc5;
  for (const { player, body, spent } of snapshot) {
    const numbers = Float64Array.of(...player, ...Object.values(body));
    for (const bytes of [new Uint8Array(numbers.buffer), new TextEncoder().encode(spent.join())])
      for (const byte of bytes) sum = Math.imul(sum ^ byte, 0x01000193);
  }
  return sum;
}
