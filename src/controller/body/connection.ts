import { type ConnectionData, SIDES } from "../../format/body-data.js";
import type { CharacterData } from "../../format/character-data.js";
import { ROTATION, TRS } from "../../math/trs.js";
import type { Character } from "../../runtime/character.js";
import type { Place } from "../../runtime/place.js";
import { shared } from "../../runtime/shared.js";
import { Glide } from "./glide.js";
import { hitAngle } from "./hit-reaction.js";
import type { Playhead } from "./playhead.js";
import { Skeleton } from "./skeleton.js";
import { clamp, Rotation, Vector } from "./space.js";
import { TwoBoneIk } from "./two-bone-ik.js";

const STATUSES = ["idle", "nearing", "connected", "tooFar", "refused", "noSocket"] as const;
export type ConnectionStatus = (typeof STATUSES)[number];
const [IDLE, NEARING, CONNECTED, TOO_FAR, REFUSED, NO_SOCKET] = STATUSES.keys();

const Slot = {
  status: 0,
  /** Which socket of `to` the connection seeks, counted from 1, or 0 for none. */
  turn: 1,
  frame: 2,
  /** How much of an easing has passed since the last pose. */
  share: 3,
  /** How far the clip will move the socket, and change the limb's span, before the two sockets are due to meet. */
  socketAhead: 4,
  spanAhead: 7,
  /** The rotations of the limb's three joints, before the connection changes them. */
  animated: 10,
  glide: 22,
} as const;
const glide = new Glide(Slot.glide, 3);
/** The memory ends with a copy of the glide, as it was before the present pose. */
const GLIDE_LENGTH = glide.end - glide.start;
const PATH = 6;
const MET_METRES = 5e-4;

const [point, other] = [new Vector(), new Vector()];
const rotation = new Rotation();
const frames = new Float64Array(2);

/** What all the controllers of a character share of one connection. */
interface Limb {
  ik: TwoBoneIk;
  joints: number[];
  /** The socket's position and the limb's span on each frame, when only the connection's clip is played. */
  path: Float64Array;
  /** The nodes of the sockets in `to`, on another character. A socket that it lacks gives -1. */
  targetNodes(other: CharacterData): number[];
}

const limbOf = shared((data: ConnectionData, character: Character): Limb => {
  const ik = new TwoBoneIk(character, data.limb, data.socket);
  const { upper, middle, end } = data.limb;
  return {
    ik,
    joints: [upper, middle, end],
    path: tracePath(data, character, ik),
    targetNodes: shared(({ sockets }: CharacterData) => data.to.map((name) => sockets?.[name]?.node ?? -1)),
  };
});

/** Moves a socket to another character's socket during a window. */
export class Connection {
  /** @internal All of the memory that changes as it plays, which a snapshot saves. */
  readonly memory = glide.createMemory(glide.end + GLIDE_LENGTH);
  /** @internal */
  readonly data: ConnectionData;
  /** @internal The other character's node that it seeks in the present meeting, or -1. */
  sought = -1;
  readonly #fps: number;
  readonly #skeleton: Skeleton;
  readonly #limb: Limb;
  /** Its clip is not playing and it is at rest. Most connections are, and this spares a look at their memory. */
  #isAsleep = false;

  /** @internal */
  constructor(character: Character, data: ConnectionData) {
    this.data = data;
    this.#fps = character.data.fps;
    this.#skeleton = Skeleton.of(character);
    this.#limb = limbOf(data, character);
  }

  /** The status after the last call of `meet`. */
  get status(): ConnectionStatus {
    return STATUSES[this.memory[Slot.status]];
  }

  /** The other character's socket that this connection seeks, during its window and while it eases in. */
  get target(): string | undefined {
    return this.memory[Slot.turn] > 0 ? this.data.to[this.memory[Slot.turn] - 1] : undefined;
  }

  /** @internal True if the connection has a socket to seek, and has not found it in this pose. */
  get isSeeking(): boolean {
    if (this.#isAsleep) return false;
    const status = this.memory[Slot.status];
    return this.memory[Slot.turn] > 0 && status !== NEARING && status !== CONNECTED;
  }

  /** @internal */
  get isAtRest(): boolean {
    return this.#isAsleep || (this.memory[Slot.turn] === 0 && glide.isAtRest(this.memory));
  }

  /** @internal */
  load(): void {
    this.#isAsleep = false;
  }

  /**
   * @internal Starts work on a new pose. `playhead` is playing the connection's clip, if anything is. Unless `follow` is
   * then called, the limb eases back to the clip's pose.
   */
  begin(pose: Float32Array, playhead: Playhead | undefined, seconds: number): void {
    if (this.#isAsleep && !playhead) return;
    this.#isAsleep = false;
    const { memory, data } = this;
    const frame = playhead ? playhead.clipFrame : 0;
    // If the clip is played fast, the socket must still arrive on time.
    const played = memory[Slot.frame] > 0 ? (frame - memory[Slot.frame]) / this.#fps : 0;
    memory[Slot.frame] = frame;
    memory[Slot.status] = IDLE;

    const span = (data.last + 1 - data.first) / data.to.length;
    const lead = data.seconds * this.#fps;
    const hop = Math.min(lead, span / 2);
    const turn = clamp(Math.floor((frame + hop - data.first) / span), 0, data.to.length - 1);
    const isOpen = frame > 0 && frame >= data.first - lead && frame < data.last + 1;
    memory[Slot.turn] = isOpen ? turn + 1 : 0;
    if (this.isAtRest) {
      this.#isAsleep = !playhead;
      return;
    }
    memory[Slot.share] = (Math.max(seconds, played) * this.#fps) / (isOpen && turn > 0 ? hop : lead);
    frames[0] = frame;
    frames[1] = Math.max(frame, data.first + turn * span);
    if (isOpen) this.#lookAhead();
    for (let k = 0; k < this.#limb.joints.length; k++)
      rotation.read(pose, this.#limb.joints[k] * TRS + ROTATION).write(memory, Slot.animated + k * 4);
    memory.copyWithin(glide.end, glide.start, glide.end);
    glide.step(memory, 0, memory[Slot.share]);
  }

  /** @internal Puts the limb back as it was at `begin`. */
  undo(pose: Float32Array): void {
    if (this.isAtRest) return;
    for (let k = 0; k < this.#limb.joints.length; k++)
      rotation.read(this.memory, Slot.animated + k * 4).write(pose, this.#limb.joints[k] * TRS + ROTATION);
  }

  /** @internal Moves the socket by the eased offset. */
  show(pose: Float32Array): void {
    if (this.#isAsleep || glide.isAtRest(this.memory)) return;
    const skeleton = this.#skeleton.take(pose);
    skeleton.position(this.data.socket, point).add(other.read(this.memory, glide.valueAt));
    this.#limb.ik.moveTo(skeleton, point);
  }

  /** @internal The node to seek on the other character, or -1 if none may be sought. `status` then gives the reason. */
  targetOn({ data }: Character, theirs: Place, own: Place): number {
    const { side, sideDegrees } = this.data;
    const nodes = this.#limb.targetNodes(data);
    const node = nodes[this.memory[Slot.turn] - 1];
    const off = side ? Math.abs(((hitAngle(theirs, own) - SIDES.indexOf(side) * 90 + 900) % 360) - 180) : 0;
    this.memory[Slot.status] = node < 0 ? NO_SOCKET : off > sideDegrees ? REFUSED : TOO_FAR;
    return off > sideDegrees ? -1 : node;
  }

  /** @internal Where the socket will be when it is due to meet its target, in world space. */
  due(pose: Float32Array, place: Place, out: Vector): Vector {
    return this.#skeleton
      .take(pose)
      .position(this.data.socket, out)
      .add(other.read(this.memory, Slot.socketAhead))
      .toWorld(place);
  }

  /** @internal Shortens a world-space offset of the socket to what the range and the limb allow. */
  limit(pose: Float32Array, place: Place, offset: Vector): Vector {
    if (offset.length > this.data.withinMetres) offset.scale(this.data.withinMetres / offset.length);
    this.#limb.ik.limit(
      this.#skeleton.take(pose),
      offset.turnAboutY(-place.yaw),
      other.read(this.memory, Slot.spanAhead),
    );
    return offset.turnAboutY(place.yaw);
  }

  /**
   * @internal Eases toward an offset that `limit` has allowed. A shared offset, where two sockets meet half-way, counts
   * as a different goal.
   */
  follow(place: Place, offset: Vector, isShared: boolean): void {
    const { memory } = this;
    memory.copyWithin(glide.start, glide.end);
    point.copy(offset).turnAboutY(-place.yaw).write(glide.goal, 0);
    glide.step(memory, memory[Slot.turn] * (isShared ? -1 : 1), memory[Slot.share]);
    memory[Slot.status] = NEARING;
  }

  /** @internal Sets the status, once both characters' poses are final. `target` is in world space. */
  judge(pose: Float32Array, place: Place, target: Vector): void {
    const metres = this.#skeleton.take(pose).position(this.data.socket, point).toWorld(place).distanceTo(target);
    this.memory[Slot.status] = metres < MET_METRES ? CONNECTED : NEARING;
  }

  /** Notes how far the path goes from the frame in `frames[0]` to that in `frames[1]`. */
  #lookAhead(): void {
    const { memory } = this;
    const { path } = this.#limb;
    for (let side = 0; side < frames.length; side++) {
      const whole = Math.floor(frames[side]);
      for (let k = 0, at = (whole - 1) * PATH; k < PATH; k++, at++) {
        const value = path[at] + (path[at + PATH] - path[at]) * (frames[side] - whole);
        memory[Slot.socketAhead + k] = side === 0 ? value : value - memory[Slot.socketAhead + k];
      }
    }
  }
}

function tracePath({ clip, last, socket }: ConnectionData, character: Character, ik: TwoBoneIk): Float64Array {
  const pose = character.createPose();
  const path = new Float64Array((Math.ceil(last) + 1) * PATH);
  for (let at = 0; at < path.length; at += PATH) {
    character.sampleClip(clip, at / PATH + 1, pose);
    const skeleton = Skeleton.of(character).take(pose);
    skeleton.position(socket, point).write(path, at);
    ik.span(skeleton, point).write(path, at + 3);
  }
  return path;
}
