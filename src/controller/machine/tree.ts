import type { CharacterData } from "../../format/character-data.js";
import type {
  Amount,
  ClipMotionData,
  ControllerStateData,
  MotionData,
  TreeData,
} from "../../format/controller-data.js";
import { shared } from "../../runtime/shared.js";
import { idOf } from "../../runtime/snapshot.js";
import { weighPoints } from "./blend-weights.js";
import { type Transition, transitionOf } from "./exits.js";
import { Leaf } from "./leaf.js";

interface Branch {
  data: TreeData;
  /** A child that is a number is the index of a leaf. */
  children: (Branch | number)[];
  /** The index at which this branch's choice is stored, or -1 if the branch is a blend. */
  choice: number;
  shares: Float64Array;
  /** The branch's share of the whole tree. It is valid only during `weigh`. */
  weight: number;
}

const at = new Float64Array(2);

/** A state's motion, laid out for playing. It is shared by every controller of the character. */
export class Tree {
  static readonly of = shared((state: ControllerStateData, data: CharacterData) => new Tree(data, state));

  readonly leaves: Leaf[] = [];
  readonly spans: number;
  readonly loops: boolean;
  /** Whether any leaf has root motion. */
  readonly travels: boolean;
  /** Whether every leaf has a clip, so that the layers below never show. */
  readonly isOpaque: boolean;
  /** The parameter that multiplies the state's speed, or -1. */
  readonly speedBy: number;
  readonly transitions: readonly Transition[];
  readonly postures: readonly { clip: string; weight: Amount; frames: number }[];
  /** Stands for the state's name in snapshots. */
  readonly stateId: number;
  /** This id is the same in every build in which the stored choices pick the same clips. */
  readonly shapeId: number;
  choices = 0;
  /** Each parent comes before its children. */
  readonly #branches: Branch[] = [];

  private constructor(data: CharacterData, state: ControllerStateData) {
    const { name, motion, syncsFeet } = state;
    const clips: ClipMotionData[] = [];
    this.#add(motion, clips);
    const footfalls = clips.map(({ clip }) => (clip === null ? 0 : (data.clips[clip].sync?.length ?? 0)));
    this.spans = syncsFeet ? Math.max(1, ...footfalls) : 1;
    this.leaves = clips.map((clip) => new Leaf(data, clip, this.spans, state));
    this.loops = this.leaves.some(({ loops }) => loops);
    this.travels = this.leaves.some(({ travels }) => travels);
    this.isOpaque = this.leaves.every((leaf) => leaf.name !== undefined);
    this.speedBy = state.speedBy ?? -1;
    this.transitions = state.transitions.map(transitionOf);
    this.postures = state.postures.map(({ clip, weight }) => ({ clip, weight, frames: data.clips[clip].frames }));
    this.stateId = idOf(name);
    this.shapeId = idOf(
      this.#branches.map(({ choice, children }) => [choice, children.length]),
      this.leaves.map((leaf) => [leaf.name, leaf.loops, leaf.playsOnce]),
    );
  }

  /** Makes each choice from the parameters, and returns whether any choice has changed. */
  choose(parameters: Float64Array, choices: Float64Array): boolean {
    let hasChanged = false;
    for (let b = 0; b < this.#branches.length; b++) {
      const { choice, data } = this.#branches[b];
      if (choice < 0) continue;
      let chosen = data.points.length - 1;
      while (chosen > 0 && data.points[chosen][0] > parameters[data.by[0]]) chosen--;
      hasChanged ||= choices[choice] !== chosen;
      choices[choice] = chosen;
    }
    return hasChanged;
  }

  /** Writes each leaf's weight. */
  weigh(parameters: Float64Array, choices: Float64Array, weights: Float64Array): void {
    weights[0] = 1;
    for (let b = 0; b < this.#branches.length; b++) {
      const { data, children, choice, shares, weight } = this.#branches[b];
      if (data.blend === "choice" || weight === 0) {
        for (let k = 0; k < shares.length; k++) shares[k] = choice >= 0 && k === choices[choice] ? 1 : 0;
      } else {
        for (let k = 0; k < data.by.length; k++) at[k] = parameters[data.by[k]];
        weighPoints(data.blend, data.points, at, shares);
      }
      for (let k = 0; k < children.length; k++) {
        const child = children[k];
        if (typeof child === "number") weights[child] = weight * shares[k];
        else child.weight = weight * shares[k];
      }
    }
  }

  #add(motion: MotionData, clips: ClipMotionData[]): Branch | number {
    if ("clip" in motion) return clips.push(motion) - 1;
    const choice = motion.blend === "choice" ? this.choices++ : -1;
    const branch: Branch = {
      data: motion,
      children: [],
      choice,
      shares: new Float64Array(motion.motions.length),
      weight: 1,
    };
    this.#branches.push(branch);
    branch.children = motion.motions.map((child) => this.#add(child, clips));
    return branch;
  }
}
