import type { Character } from "clipwright/runtime";
import type { Brawler } from "../game/brawler.js";
import { type Inputs, Match } from "../game/match.js";
import { type Conditions, Link } from "./link.js";
import { type Packet, Peer } from "./peer.js";
import { SyncCheck } from "./sync-check.js";

/** Two machines and the network between them, in one process. */
export class Netplay {
  readonly peers: readonly Peer[];
  readonly sync = new SyncCheck();
  /** The link that each peer sends on. */
  readonly #links: readonly Link<Packet>[];

  /** `conditions` may be changed during a match. `random` decides only the jitter. */
  constructor(character: Character<Brawler>, conditions: Readonly<Conditions>, random: () => number) {
    this.peers = [0, 1].map(
      (side) => new Peer(new Match(character), side, (frame, snapshot) => this.sync.report(frame, snapshot)),
    );
    this.#links = this.peers.map(() => new Link(conditions, random));
  }

  /** Each peer is given only its own player's input. */
  step(inputs: Inputs): void {
    for (const [side, peer] of this.peers.entries()) this.#links[side].send(peer.advance(inputs[side]));
    this.deliver();
  }

  /** Lets one frame of time pass on the network. */
  deliver(): void {
    for (const [side, peer] of this.peers.entries()) peer.receive(this.#links[1 - side].deliver());
  }
}
