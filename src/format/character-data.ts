import type { BoxesData, CancelData, GameData } from "./combat-data.js";
import type { ControllerData } from "./controller-data.js";
import type { FormatVersion } from "./manifest.js";
import type { Costumes } from "./wardrobe.js";

/** A character's data file. Frames count from 1; distances are in metres, on glTF's axes. */
export interface CharacterData {
  formatVersion: FormatVersion;
  id: string;
  fps: number;
  values: Record<string, CharacterValue>;
  joints: JointData[];
  /** Present if the skin is exact, unless the plain skin is known to be the same. */
  skin?: SkinData;
  /** For each costume, the names of its meshes. The first is `default`. A mesh that none lists is always worn. */
  costumes?: Costumes;
  /** The first is `default`, and the others are the bundle's material variants, in order. */
  palettes?: string[];
  /** The levels of detail, if there are any. The first is the full model. */
  lods?: LodData[];
  clips: Record<string, ClipData>;
  /** The hash of each pack's file, by the pack's name. With it, this file changes whenever a pack does. */
  packs?: Record<string, { sha256: string }>;
  states: Record<string, StateData>;
  /** For each mask, a weight for each of `joints`. */
  masks?: Record<string, number[]>;
  /** Named points that things attach to, by node. */
  sockets?: Record<string, { node: number }>;
  limbs?: Record<string, LimbData>;
  /** A hit plays the first reaction in this list that fits it. */
  hitReactions?: HitReactionData[];
  fidgets?: FidgetData;
  controller?: ControllerData;
  /** For each state that has any, and each clip that plays as a state of its own: its hitboxes and hurtboxes. */
  boxes?: BoxesData;
}

export interface LimbData {
  /** The limb's nodes, from the shoulder or the hip to the end of the limb. */
  nodes: number[];
  /** The distance from the first node to the last, when the limb is straight. */
  reach: number;
}

export const HIT_DIRECTIONS = ["up", "down", "side"] as const;

export interface HitReactionData {
  state: string;
  /** The longest hitstun for which this reaction plays. */
  maxFrames?: number;
  direction?: (typeof HIT_DIRECTIONS)[number];
  /** Whether the hit leaves the character on the ground. If it is absent, the reaction fits both cases. */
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
  /** On a `<bone>_scale` or `<bone>_shear<n>` joint: the node of the bone whose stretch it carries. */
  scaleOf?: number;
  /** On a `<bone>_segment<n>` joint: the node of the bendy bone that it is a part of. */
  segmentOf?: number;
}

/** What an exact skin has added to the bundle. */
export interface SkinData {
  joints: number;
  morphs: number;
  bytes: number;
  /** No vertex is further than this from Blender's, on any frame that could be measured. */
  errorMm: number;
  /** A watch has published this while it fits the skin again. `errorMm` does not hold for the clips that have changed. */
  draft?: boolean;
}

export interface LodData {
  /** Of all the meshes, shown or hidden. */
  triangles: number;
  /** The largest distance between the level's surface and the full one, at rest and in a few poses of each clip. */
  errorMm: number;
}

export interface ClipData {
  /** The pack that holds the clip's keys, if the bundle does not. */
  pack?: string;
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
  /** For each foot, the ranges of clip frames on which it is down. A range that spans a loop's seam is split in two. */
  contacts?: Record<"left" | "right", { first: number; last: number }[]>;
  /** The frame on which each foot lands. It is used to keep blended cycles in step. */
  sync?: { name: string; frame: number }[];
}

/** The clip's channels hold differences from a reference pose, in the space of each node's parent. */
export interface AdditiveData {
  reference: "rest" | { clip: string; frame: number };
  /** How a difference is applied, spelled out because engines differ. */
  translation: "base + delta";
  rotation: "base * delta";
  scale: "base * delta";
  weights: "base + delta";
}

/** Motion that was taken out of the clip. To get the source motion back, turn by the yaw about Y and then move. */
export interface RootMotionData {
  /**
   * One key for each frame: x, y, z, and yaw in radians. A loop also has a key for its closing frame. The first key is
   * all 0.
   */
  keys: [x: number, y: number, z: number, yaw: number][];
  /** The speed along the ground in metres per second, over the loop or the whole clip. */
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
  /** The first frame on which the player may act. It is absent if the game decides. */
  actionable?: number;
  iasa?: number;
  windows?: WindowData[];
  flags?: string[];
  /** Things that the game does on a fixed state frame. */
  cues?: { name: string; frame: number }[];
  /** The number of frames at the start of a loop that play only once. */
  leadIn?: number;
  stretch?: StretchData;
  /** The range of lengths that the game gives the state. */
  lasts?: { min?: number; max?: number };
  /** The states that may follow this state. The first is the default, and the game may choose another. */
  next?: { state: string; frame?: number }[];
  /** The states that may follow a landing. The first is the default, and the game may choose another. */
  onLanding?: string[];
  /** An attack's own landing clip, which is never stretched. */
  landingClip?: string;
  landingLag?: number;
  /** The game flips the character's facing on entering the state. */
  startsBackward?: true;
  scenery?: SceneryData;
  cancels?: CancelData[];
  data?: GameData;
}

export const SCENERY_KINDS = ["ledge", "edge", "wall", "ceiling"] as const;

/** The scenery that a state is played against, if that is not a plain floor. */
export interface SceneryData {
  /** A ledge's platform is in front of the origin, and an edge's is behind it. */
  kind: (typeof SCENERY_KINDS)[number];
  /**
   * The name of the character's value that gives a box. A wall is at half the box's width, and a ceiling at its height.
   */
  box?: string;
}

export interface WindowData {
  name: string;
  /** In state frames, inclusive. */
  first: number;
  last: number;
  flags?: string[];
  /** The clip frames that the window plays, if they differ from its state frames. */
  clipFirst?: number;
  clipLast?: number;
  data?: GameData;
}

export interface StretchData {
  /** `frames` for the state's own length, or the name of a length that the game supplies, such as `hitstun`. */
  to: string;
  /** Multiplies the length that `to` names. Default: 1. */
  times?: number;
  /** The share of the clip that has played when that length ends. Default: the whole clip. */
  clipShare?: number;
}
