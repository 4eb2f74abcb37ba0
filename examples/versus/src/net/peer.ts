import type { Input } from "../game/input.js";
import type { Match, MatchSnapshot } from "../game/match.js";

export interface Packet {
  frame: number;
  input: Input;
}

interface PlayedFrame {
  local: Input;
  remote: Input;
  after: MatchSnapshot;
}

/** One player's copy of the match. It never waits: it predicts the other's input, and rolls back when it was wrong. */
export class Peer {
  rollbacks = 0;
  /** How many frames the last rollback played again. */
  lastRollbackFrames = 0;
  /** Frames count from 1. Both inputs are known up to this one, so no rollback goes back past it. */
  confirmedFrame = 0;
  #confirmed: PlayedFrame;
  readonly #unconfirmed: PlayedFrame[] = [];
  /** The other player's inputs for frames that are not confirmed yet. Jitter leaves gaps in them. */
  readonly #received = new Map<number, Input>();

  constructor(
    readonly match: Match,
    private readonly side: number,
    private readonly onConfirm: (frame: number, snapshot: MatchSnapshot) => void,
  ) {
    this.#confirmed = { local: 0, remote: 0, after: match.save() };
  }

  get frame(): number {
    return this.confirmedFrame + this.#unconfirmed.length;
  }

  /** Plays the next frame, and returns the packet that tells the other peer. */
  advance(input: Input): Packet {
    this.#play(input);
    return { frame: this.frame, input };
  }

  receive(packets: readonly Packet[]): void {
    for (const { frame, input } of packets) this.#received.set(frame, input);
    this.#rollBack();
    this.#confirm();
  }

  #play(local: Input): void {
    // The prediction is that the other player still holds the same buttons.
    const remote = this.#received.get(this.frame + 1) ?? this.#latest.remote;
    this.match.step(this.side === 0 ? [local, remote] : [remote, local]);
    this.#unconfirmed.push({ local, remote, after: this.match.save() });
  }

  #rollBack(): void {
    const firstWrong = this.#unconfirmed.findIndex(
      ({ remote }, index) => remote !== (this.#received.get(this.confirmedFrame + 1 + index) ?? remote),
    );
    if (firstWrong < 0) return;
    const undone = this.#unconfirmed.splice(firstWrong);
    this.match.restore(this.#latest.after);
    for (const { local } of undone) this.#play(local);
    this.rollbacks++;
    this.lastRollbackFrames = undone.length;
  }

  #confirm(): void {
    while (this.#unconfirmed.length > 0 && this.#received.delete(this.confirmedFrame + 1)) {
      [this.#confirmed] = this.#unconfirmed.splice(0, 1);
      this.onConfirm(++this.confirmedFrame, this.#confirmed.after);
    }
  }

  get #latest(): PlayedFrame {
    return this.#unconfirmed.at(-1) ?? this.#confirmed;
  }
}
