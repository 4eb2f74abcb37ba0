import type { BodyPart } from "../../../clip/body-parts.js";
import { ancestorsOf, nodeNamed, type RigNode } from "../../../clip/rig.js";
import type { CharacterSettings } from "../../../config/character-settings.js";
import type { TwoBoneData } from "../../../format/body-data.js";
import { POSITION, type Vector3 } from "../../../math/affine.js";
import { hingeOf } from "../../../math/hinge.js";
import { distance } from "../../../math/vector.js";
import { bodyNode } from "../../plan/clip-baking.js";
import type { Scope } from "./scope.js";

export type BodySettings = Pick<CharacterSettings, "body" | "limbs" | "sockets">;

/** Finds the bones that the body's settings need. A bone is an index into the rig, and a node one into the .glb. */
export class BodyRig {
  constructor(
    private readonly settings: BodySettings,
    private readonly bones: readonly RigNode[],
    private readonly scope: Scope,
  ) {}

  part(part: BodyPart, setting: string): number {
    return bodyNode(this.settings.body, this.bones, part, `controller.${setting}`);
  }

  named(name: string): number {
    return nodeNamed(this.bones, name);
  }

  nodeOf(bone: number): number {
    const { joints } = this.scope.known.data;
    return joints.find(({ name, scaleOf }) => name === this.bones[bone].name && scaleOf === undefined)?.node ?? -1;
  }

  /** The bones from just below `top` down to `end`. Empty if `end` is not below `top`. */
  below(top: number, end: number): number[] {
    const line = [end, ...ancestorsOf(this.bones, end)];
    return line.slice(0, Math.max(0, line.indexOf(top))).reverse();
  }

  /** The bones of a leg, from the thigh down. Some rigs have a sideways bone from hips to thigh, which is skipped. */
  leg(hips: number, foot: number): number[] {
    const chain = this.below(hips, foot);
    const goesDown = (from: number, to: number): boolean =>
      this.#at(from)[1] - this.#at(to)[1] > distance(this.#at(from), this.#at(to)) * Math.SQRT1_2;
    while (chain.length > 3 && !goesDown(chain[0], chain[1])) chain.shift();
    return chain;
  }

  /** The bones of one of the character's limbs. Undefined if no limb has that name. */
  limb(scope: Scope, name: string): number[] | undefined {
    const { limbs } = this.settings;
    if (scope.indexIn(Object.keys(limbs), "limb", name) < 0) return undefined;
    const top = this.named(limbs[name].from);
    return [top, ...this.below(top, this.named(limbs[name].to))];
  }

  /** The chain bends at the joint nearest its middle, so twist bones are skipped. */
  twoBones(scope: Scope, chain: readonly number[]): TwoBoneData | undefined {
    if (chain.length < 3 || chain.some((bone) => this.nodeOf(bone) < 0)) {
      const fix = "It must be three bones or more, each below the last, as from upper arm to hand.";
      scope.refuse("has no elbow or knee to bend.", fix);
      return undefined;
    }
    const { middle, bend } = hingeOf(chain.map((bone) => this.bones[bone].rest));
    const nodes = chain.map((bone) => this.nodeOf(bone));
    return { upper: nodes[0], middle: nodes[middle], end: nodes[nodes.length - 1], bend };
  }

  /** The node of a socket that the limb can move. */
  socket(scope: Scope, name: string, limb: TwoBoneData): number {
    const { sockets = {} } = scope.known.data;
    if (scope.indexIn(Object.keys(sockets), "socket", name) < 0) return -1;
    const above = ancestorsOf(this.bones, this.named(this.settings.sockets[name]));
    if (!above.some((bone) => this.nodeOf(bone) === limb.middle))
      scope.refuse(`names "${name}", which is not below the limb's elbow or knee.`, "Name the limb that carries it.");
    return sockets[name].node;
  }

  #at(bone: number): Vector3 {
    return this.bones[bone].rest.slice(POSITION, POSITION + 3) as Vector3;
  }
}
