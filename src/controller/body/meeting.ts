import type { Character } from "../../runtime/character.js";
import type { Place } from "../../runtime/place.js";
import type { Connection } from "./connection.js";
import type { Playhead } from "./playhead.js";
import { Skeleton } from "./skeleton.js";
import { Vector } from "./space.js";

// The two limbs take turns to cover the distance that the other could not, until they meet.
const MOST_ROUNDS = 8;
const NEAR_ENOUGH_METRES = 1e-4;

const [gap, target, offset, theirOffset] = Array.from({ length: 4 }, () => new Vector());
/** The clip of each layer. */
const playing: (string | undefined)[] = [];

/** One character's connections, as one side of a meeting. */
export class ConnectionSet {
  readonly #skeleton: Skeleton;

  constructor(
    private readonly character: Character,
    private readonly pose: Float32Array,
    private readonly place: Place,
    private readonly connections: readonly Connection[],
  ) {
    this.#skeleton = Skeleton.of(character);
  }

  /** Call this for each new pose. */
  begin(layers: readonly Playhead[], seconds: number): void {
    const { connections } = this;
    if (connections.length === 0) return;
    for (let k = 0; k < layers.length; k++) playing[k] = layers[k].clip;
    for (let k = 0; k < connections.length; k++) {
      let layer = layers.length - 1;
      while (layer >= 0 && playing[layer] !== connections[k].data.clip) layer--;
      connections[k].begin(this.pose, layer < 0 ? undefined : layers[layer], seconds);
    }
    this.#show();
  }

  meet(other: ConnectionSet): void {
    const seekers = this.#chooseTargets(other) + other.#chooseTargets(this);
    if (seekers === 0) return;
    this.#undo();
    other.#undo();
    this.#share(other);
    // If a target socket is about to be moved, its owner goes first.
    const first = this.#waitsFor(other) ? other : this;
    const second = first === this ? other : this;
    first.#seek(second);
    first.#show();
    second.#seek(first);
    second.#show();
    this.#judge(other);
    other.#judge(this);
  }

  #chooseTargets(other: ConnectionSet): number {
    let count = 0;
    for (let k = 0; k < this.connections.length; k++) {
      const connection = this.connections[k];
      connection.sought = connection.isSeeking ? connection.targetOn(other.character, other.place, this.place) : -1;
      if (connection.sought >= 0) count++;
    }
    return count;
  }

  /** The other character's connection that seeks the socket of connection `k`, while `k` seeks its socket in return. */
  #partnerOf(k: number, other: ConnectionSet): Connection | undefined {
    for (let j = 0; j < other.connections.length; j++) {
      const partner = other.connections[j];
      if (this.connections[k].sought === partner.data.socket && partner.sought === this.connections[k].data.socket)
        return partner;
    }
    return undefined;
  }

  /** Sockets that seek each other each go a part of the way, in proportion to their ranges. */
  #share(other: ConnectionSet): void {
    for (let k = 0; k < this.connections.length; k++) {
      const own = this.connections[k];
      const theirs = this.#partnerOf(k, other);
      if (!theirs) continue;
      theirs.due(other.pose, other.place, gap).subtract(own.due(this.pose, this.place, target));
      theirOffset.copy(gap).scale(-theirs.data.withinMetres / (own.data.withinMetres + theirs.data.withinMetres));
      for (let round = 0; round < MOST_ROUNDS; round++) {
        own.limit(this.pose, this.place, offset.copy(gap).add(theirOffset));
        theirs.limit(other.pose, other.place, theirOffset.copy(offset).subtract(gap));
        if (target.copy(gap).add(theirOffset).distanceTo(offset) > NEAR_ENOUGH_METRES) continue;
        own.follow(this.place, offset, true);
        theirs.follow(other.place, theirOffset, true);
        break;
      }
    }
  }

  #waitsFor(other: ConnectionSet): boolean {
    for (let k = 0; k < this.connections.length; k++) {
      if (this.connections[k].sought < 0 || this.#partnerOf(k, other)) continue;
      for (let j = 0; j < other.connections.length; j++) {
        const { isAtRest, data } = other.connections[j];
        if (!isAtRest && other.#skeleton.carries(data.limb.upper, this.connections[k].sought)) return true;
      }
    }
    return false;
  }

  #seek(other: ConnectionSet): void {
    for (let k = 0; k < this.connections.length; k++) {
      if (this.connections[k].sought < 0 || this.#partnerOf(k, other)) continue;
      const connection = this.connections[k];
      other.#locate(this.connections[k].sought, gap).subtract(connection.due(this.pose, this.place, target));
      if (connection.limit(this.pose, this.place, offset.copy(gap)).distanceTo(gap) <= NEAR_ENOUGH_METRES)
        connection.follow(this.place, offset, false);
    }
  }

  #judge(other: ConnectionSet): void {
    for (let k = 0; k < this.connections.length; k++) {
      if (this.connections[k].sought >= 0 && !this.connections[k].isSeeking)
        this.connections[k].judge(this.pose, this.place, other.#locate(this.connections[k].sought, target));
    }
  }

  #locate(node: number, out: Vector): Vector {
    return this.#skeleton.take(this.pose).position(node, out).toWorld(this.place);
  }

  #undo(): void {
    for (let k = 0; k < this.connections.length; k++) this.connections[k].undo(this.pose);
  }

  #show(): void {
    for (let k = 0; k < this.connections.length; k++) this.connections[k].show(this.pose);
  }
}
