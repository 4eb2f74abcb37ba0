/** How bad a link is, in frames. A packet takes `lag`, and up to `jitter` more. */
export interface Conditions {
  lag: number;
  jitter: number;
}

/** One direction of a pretend network. It delays packets and reorders them, but loses none. */
export class Link<Packet> {
  #inFlight: { packet: Packet; due: number }[] = [];
  #now = 0;

  constructor(
    private readonly conditions: Readonly<Conditions>,
    private readonly random: () => number,
  ) {}

  send(packet: Packet): void {
    const { lag, jitter } = this.conditions;
    this.#inFlight.push({ packet, due: this.#now + lag + Math.floor(this.random() * (jitter + 1)) });
  }

  /** Returns the packets that arrive on this frame, and goes on to the next. */
  deliver(): Packet[] {
    const now = this.#now++;
    const arrived = this.#inFlight.filter(({ due }) => due <= now);
    this.#inFlight = this.#inFlight.filter(({ due }) => due > now);
    return arrived.map(({ packet }) => packet);
  }
}
