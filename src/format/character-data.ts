import type { ControllerData } from "./controller-data.js";
import type { FORMAT_VERSION } from "./manifest.js";

/** A character's data file. Frames count from 1; distances are in metres, on glTF's axes. */
export interface CharacterData {
  formatVersion: typeof FORMAT_VERSION;
  id: string;
  fps: number;
  values: Record<string, CharacterValue>;
  joints: JointData[];
  clips: Record<string, ClipData>;
  states: Record<string, StateData>;
  /** For each mask, a weight for each of `joints`. */
  masks?: Record<string, number[]>;
  /** Named points that things attach to, by node. */
  sockets?: Record<string, { node: number }>;
  limbs?: Record<string, LimbData>;
  /** The first that fits a hit is its reaction. */
  hitReactions?: HitReactionData[];
  fidgets?: FidgetData;
  controller?: ControllerData;
}

export interface LimbData {
  /** From the shoulder or the hip to the end of the limb. */
  nodes: number[];
  /** The distance from the first to the last, with the limb straight. */
  reach: number;
}

export const HIT_DIRECTIONS = ["up", "down", "side"] as const;

export interface HitReactionData {
  state: string;
  /** The longest hitstun that it is for. */
  maxFrames?: number;
  direction?: (typeof HIT_DIRECTIONS)[number];
  /** Whether the hit leaves the character on the ground. Absent for either. */
  grounded?: boolean;
}

/** After `afterFrames` in the state `during`, one of `states` plays at random. */
export interface FidgetData {
  during: string;
  afterFrames: number;
  states: string[];
}

export type CharacterValue = number | boolean | string | { width: number; height: number };

export interface JointData {
  name: string;
  /** Index of the node in the .glb. Engines change names, but not indices. */
  node: number;
  /** The parent's node. Absent on the root. */
  parent?: number;
  /** On a `<bone>_scale` joint: the node of the bone whose stretch it carries. */
  scaleOf?: number;
}

export interface ClipData {
  frames: number;
  /** Present on loops: the frame that follows the last one. The frames before it are the lead-in. */
  loopStart?: number;
  events: EventData[];
  /** The largest distance between Blender's poses and the decoded clip's. */
  errorMm: number;
  /** The clip that this one is the mirror image of. */
  mirrorOf?: string;
  additive?: AdditiveData;
  rootMotion?: RootMotionData;
  /** For each foot, the stretches of clip frames on which it is down. One that spans a loop's seam is two. */
  contacts?: Record<"left" | "right", { first: number; last: number }[]>;
  /** Where each foot lands, for keeping cycles in step. */
  sync?: { name: string; frame: number }[];
}

/** The clip's channels hold differences from a reference pose, against each node's parent. */
export interface AdditiveData {
  reference: "rest" | { clip: string; frame: number };
  /** How a difference is applied, spelled out because engines differ. */
  translation: "base + delta";
  rotation: "base * delta";
  scale: "base * delta";
  weights: "base + delta";
}

/** Motion that was taken out of the clip. Turning by the yaw about Y, then moving, gives the source back. */
export interface RootMotionData {
  /** x, y, z and yaw in radians on each frame, and for a loop on the frame that closes it. The first is all 0. */
  keys: [x: number, y: number, z: number, yaw: number][];
  /** Metres a second along the ground, over the loop or the whole clip. */
  speed: number;
}

export interface EventData {
  name: string;
  /** In clip frames. */
  frame: number;
  argument?: string;
}

export const PLAY_KINDS = ["loop", "exact", "tail", "free", "stretch", "pose", "none"] as const;
export type PlayKind = (typeof PLAY_KINDS)[number];

export interface StateData {
  /** Null for a state that shows nothing, or that is `missing`. */
  clip: string | null;
  fallback?: true;
  /** The state whose clip is borrowed. */
  fallbackTo?: string;
  missing?: true;
  /** The clip to play instead in the air. */
  air?: string;
  play: PlayKind;
  frames?: number;
  /** The first frame on which the player may act. Absent where the game decides. */
  actionable?: number;
  iasa?: number;
  windows?: WindowData[];
  flags?: string[];
  /** Things that the game does on a fixed state frame. */
  cues?: { name: string; frame: number }[];
  /** Frames of a loop that play once. */
  leadIn?: number;
  stretch?: StretchData;
  /** The range of lengths that the game gives the state. */
  lasts?: { min?: number; max?: number };
  /** Where the state goes when it ends. The first is the default, and the game may choose another. */
  next?: { state: string; frame?: number }[];
  /** Where the state goes on landing, likewise. */
  onLanding?: string[];
  /** An attack's own landing clip, which is never stretched. */
  landingClip?: string;
  landingLag?: number;
  /** The game flips the character's facing on entering the state. */
  startsBackward?: true;
  scenery?: SceneryData;
}

export const SCENERY_KINDS = ["ledge", "edge", "wall", "ceiling"] as const;

/** What a state is played against, where that is not a plain floor. */
export interface SceneryData {
  /** A ledge's platform is in front of the origin, and an edge's is behind it. */
  kind: (typeof SCENERY_KINDS)[number];
  /** The value whose box puts a wall at half its width, or a ceiling at its height. */
  box?: string;
}

export interface WindowData {
  name: string;
  /** In state frames, inclusive. */
  first: number;
  last: number;
  flags?: string[];
  /** The clip frames that the window plays, where they differ from its own. */
  clipFirst?: number;
  clipLast?: number;
}

export interface StretchData {
  /** `frames` for the state's own length, or the name of a length that the game supplies, such as `hitstun`. */
  to: string;
  /** Multiplies that length. Absent for 1. */
  times?: number;
  /** The share of the clip that has played when that length ends. Absent for all of it. */
  clipShare?: number;
}
