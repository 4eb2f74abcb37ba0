import type { BodyData } from "../../format/body-data.js";
import type { DamageTier } from "../../format/controller-data.js";
import type { Character } from "../../runtime/character.js";
import { checkPlace, type Place } from "../../runtime/place.js";
import { ownedPart, type Part, part } from "../snapshot/parts.js";
import { Connection } from "./connection.js";
import { Feet, type Ground } from "./feet.js";
import { HitReaction } from "./hit-reaction.js";
import { Inertializer } from "./inertializer.js";
import { LookAt } from "./look-at.js";
import { ConnectionSet } from "./meeting.js";
import type { Playhead } from "./playhead.js";
import { Reach } from "./reach.js";
import { indexOf, lacks } from "./settings.js";
import { Skeleton } from "./skeleton.js";
import type { Point } from "./space.js";

/** These are stored by the controller's `place` object, which outlasts the body of any one build. */
const grounds = new WeakMap<Place, Ground | undefined>();

/** Everything that is done to a pose after the layers: smoothing, feet, look-at, hits and reaches. */
export class Body {
  /** @internal All of the memory that changes as it plays, which a snapshot saves. */
  readonly parts: readonly Part[];
  readonly #id: string;
  readonly #data: BodyData;
  readonly #pose: Float32Array;
  readonly #place: Place;
  readonly #layers: readonly Playhead[];
  readonly #skeleton: Skeleton;
  readonly #inertializer: Inertializer;
  readonly #hits?: HitReaction;
  readonly #feet?: Feet;
  readonly #look?: LookAt;
  readonly #reaches: Reach[];
  readonly #connections: Connection[];
  readonly #connectionSet: ConnectionSet;

  /** @internal */
  constructor(character: Character, data: BodyData, pose: Float32Array, place: Place, layers: readonly Playhead[]) {
    const { hits, feet, lookAt, reaches = [], connections = [] } = data;
    this.#id = character.id;
    this.#data = data;
    this.#pose = pose;
    this.#place = place;
    this.#layers = layers;
    this.#skeleton = Skeleton.of(character);
    this.#inertializer = new Inertializer(character);
    this.#hits = hits && new HitReaction(character);
    this.#feet = feet && new Feet(character);
    this.#look = lookAt && new LookAt(character);
    this.#reaches = reaches.map(({ name }) => new Reach(character, name));
    this.#connections = connections.map((connection) => new Connection(character, connection));
    this.#connectionSet = new ConnectionSet(character, pose, place, this.#connections);
    this.parts = [
      this.#inertializer.part(character, "layers"),
      ...(this.#hits?.parts ?? []),
      ...(this.#feet ? [part(this.#feet.memory, "feet")] : []),
      ...(this.#look ? [part(this.#look.memory, "lookAt")] : []),
      ...reaches.map(({ name }, k) => part(this.#reaches[k].memory, "reach", name)),
      ...this.#connections.map((own) => ownedPart(own, own.memory, "connection", own.data)),
    ];
  }

  /** Whether the controller's settings have that part. */
  has(part: keyof BodyData): boolean {
    return this.#data[part] !== undefined;
  }

  /** What the feet are planted on. Without it, the ground is level. */
  get ground(): Ground | undefined {
    return grounds.get(this.#place);
  }

  set ground(ground: Ground | undefined) {
    if (ground && !this.#feet) lacks(this.#id, "feet");
    grounds.set(this.#place, ground);
  }

  /** `degrees` is where the blow comes from: 0 is the front, 90 the character's left and -90 its right. */
  hit(degrees: number, strength: number | DamageTier = 1): void {
    (this.#hits ?? lacks(this.#id, "hits")).hit(degrees, strength);
  }

  /** Ends a hit reaction early, over this long. */
  endHit(seconds = 0.15): void {
    (this.#hits ?? lacks(this.#id, "hits")).end(seconds);
  }

  get hitWeight(): number {
    return this.#hits?.weight ?? 0;
  }

  /** Turns the head toward a point. With no point, the character stops looking. */
  lookAt(point: Point | undefined, weight = 1): void {
    (this.#look ?? lacks(this.#id, "lookAt")).aim(point, weight);
  }

  reach(name: string): Reach {
    return this.#reaches[indexOf(this.#id, this.#data.reaches, "reach", name)];
  }

  connection(name: string): Connection {
    return this.#connections[indexOf(this.#id, this.#data.connections, "connection", name)];
  }

  /** Brings each character's connections to the other's sockets. Call it after both have been updated. */
  meet(other: Body): void {
    if (other === this) throw new RangeError("A character cannot meet itself.");
    checkPlace("A controller's place", this.#place);
    checkPlace("The other controller's place", other.#place);
    this.#connectionSet.meet(other.#connectionSet);
  }

  /** @internal The layers' next pose jumps, and the jump is to be smoothed away over this long. */
  inertialize(seconds: number): void {
    this.#inertializer.start(seconds);
  }

  /** @internal Called at every step, whether or not a pose is made. */
  advance(seconds: number): void {
    this.#hits?.advance(seconds);
  }

  /** @internal `seconds` is the time since the last pose. */
  apply(seconds: number, footIk: number): void {
    const pose = this.#pose;
    const place = this.#place;
    this.#inertializer.apply(pose, seconds);
    const skeleton = this.#skeleton.take(pose);
    const ground = this.#feet && this.ground;
    if (ground) this.#feet?.plantOn(skeleton, place, ground, seconds, footIk);
    // The look-at comes before the hit. Otherwise it would undo the hit's turn of the head.
    this.#look?.applyTo(skeleton, place, seconds);
    if (this.#hits?.isActive) {
      this.#feet?.note(skeleton);
      this.#hits.apply(pose, seconds);
      skeleton.take(pose);
      this.#feet?.hold(skeleton, footIk);
    } else {
      this.#hits?.apply(pose, seconds);
    }
    for (let k = 0; k < this.#reaches.length; k++) this.#reaches[k].applyTo(skeleton, place, seconds);
    this.#connectionSet.begin(this.#layers, seconds);
  }
}
