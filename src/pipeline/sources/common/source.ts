/** A character's sources as every later step sees them, whatever their file format. Frames are the source's own. */

import type { Installation } from "../../../blender/installations.js";
import type { JobOptions } from "../../../blender/job-runner.js";
import type { Job } from "../../../blender/jobs.js";
import type { Step } from "../../../cache/step.js";
import type { Digested, Lazy } from "../../../cache/step-inputs.js";
import type { SourceBox } from "../../../clip/box-shapes.js";
import type { GroupBone, SourceMesh, Surface } from "../../../clip/mesh.js";
import type { RigProperty } from "../../../clip/properties.js";
import type { Morph, RigNode } from "../../../clip/rig.js";
import type { Diagnostic } from "../../../diagnostics/diagnostic.js";
import type { SourceJoint } from "../../../format/preview-comparisons.js";
import type { Costumes } from "../../../format/wardrobe.js";
import type { Materials } from "../../../gltf/add-materials.js";
import type { Vector3 } from "../../../math/affine.js";
import type { FitQuality } from "../../../retarget/fit.js";
import type { Deform } from "./deformed.js";

export interface CharacterSource {
  rig: SourceRig;
  /** If costumes have added nodes to the rig: the rig without them, which is the one that given motion places. */
  playedRig?: SourceRig;
  model: SourceModel;
  clips: SourceClip[];
  boxes: SourceBox[];
  /** The model's meshes, as far as they are known before they are read. */
  meshes: ListedMesh[];
  /** Absent if the character has none. */
  costumes?: Costumes;
  /** The names of the palettes, apart from the default. */
  palettes: string[];
  /** By each mesh's name: the reasons why a game's plain skinning may not match the source's, apart from the weights. */
  skinHazards: Record<string, string[]>;
  /** By the names of the meshes that get morph targets for their changes of shape, even if the skin is plain. */
  reshaping: Record<string, Reshaping>;
  /** The files that hold the model and the clips. The model's is first. */
  files: SourceFileSummary[];
  /** The names that the files give the character, apart from its id. A clip's name may start with one of them. */
  aliases: string[];
  /** All of the rig's bones, including those that the game skeleton leaves out. */
  boneNames: string[];
  /** For a bone that the game skeleton leaves out: the joint that is nearest to it. */
  jointNear?(bone: string): string | undefined;
  /** Reports anything unusual about the clips that are built. Clips that settings leave out get no findings. */
  review(built: readonly NamedClip[]): Diagnostic[];
  /** For each library that is retargeted. */
  boneMaps?: BoneMap[];
  /** Sets the model up to play motion that comes from another file. */
  play(motion: GivenMotion): ClipPlaying;
  /** The Blender that read the model, if one did. The same Blender writes the character's FBX files. */
  blender?: Installation;
  /** A watch asks for this after a build. */
  rehearsal?(): Rehearsal | undefined;
}

export interface ListedMesh {
  name: string;
  /** The collections that it is in. In a format that has none, these are the nodes above it. */
  collections: string[];
  morphs: string[];
  /** It comes from a costume's own file. */
  isJoined?: boolean;
}

export interface BoneMap {
  file: string;
  /** A bone that follows two of the file's turns part of the way from the first to the second. */
  bones: { name: string; follows: string[] }[];
}

/** What changes a mesh's shape that no skin can: its own animated data, or a simulation. */
export type Reshaping = "data" | "simulation";

/** The rig before its meshes are known, so its nodes have no reach yet. */
export interface SourceRig {
  nodes: RigNode[];
  properties: RigProperty[];
  metresPerUnit: number;
  /** By object id: the node that carries it (-1 if it is skinned), and the matrix to bake into its vertices. */
  placements: Record<string, { node: number; bake: number[] }>;
  /** Every bone that deforms, keyed by its name. */
  deformers: Record<string, GroupBone>;
}

export interface SourceFileSummary {
  path: string;
  /** The file's name in messages. */
  name: string;
  fps: number;
  /** How many of the file's frames one frame of a clip lasts. */
  timeStretch: number;
  armature: string;
  /** For a prop, whose armature is only a stand-in: the names of its objects in this file. */
  objects?: string[];
  /** The version of Blender that saved the file, such as 403 for 4.3. It is absent if no Blender reads the file. */
  release?: number;
}

/** The model comes in pieces, so that a change to one leaves the work on the others cached. */
export interface SourceModel {
  /** The step that reads the model, for asking the cache whether this build had to run it. */
  step: Step<unknown>;
  meshes: Lazy<ModelMesh[]>;
  /** In the order of the meshes. */
  surfaces: Lazy<Surface[]>;
  materials: Lazy<Materials>;
  /** What was lost or is doubtful in reading the model. */
  findings: Lazy<Diagnostic[]>;
}

export interface ModelMesh extends Pick<SourceMesh, "name" | "positions" | "weightCounts" | "groups" | "weights"> {
  /** The mesh's key in the rig's `placements`. */
  id: string;
  /** The bone that each index in `groups` stands for. */
  groupNames: string[];
  /** `reach` is how far a weight of 1 moves a vertex, in the mesh's own units. */
  morphs: Pick<Morph, "name" | "rest" | "reach" | "follows">[];
  /** Some shape key could not become a morph. */
  hasLostKeys: boolean;
}

/** Motion that was found in a file, under the name that it has there. */
export interface SourceClip extends ClipPlaying {
  name: string;
  /** The name comes from settings, so no rule renames the clip or leaves it out. */
  declared?: boolean;
  file: SourceFileSummary;
  /** For messages, as in `action "full_hop" in characters/hero.blend`. */
  origin: string;
  range: [first: number, last: number];
  markers: { name: string; frame: number }[];
  /** The frames on which a held pose jumps to the next. */
  steps: number[];
  /** The artist has marked the clip as a loop. */
  cyclic: boolean;
  /** Present if only one bone has a key on the first or the last frame of the clip. */
  strayKey?: { frame: number; bone?: string; text: string; isFar: boolean };
  playback: ClipPlayback;
  /** Some material is keyed in the clip, or has a driver that the bundle cannot follow. */
  changesMaterials: boolean;
  /** The objects of the boxes that the clip has keys for. */
  keyedBoxes: string[];
  /** On a clip that comes from a library: its motion, as it was fitted to the character's rig. */
  given?: GivenMotion;
  /** On a clip that comes from a library: its motion before that. */
  original?: OriginalMotion;
  /** For a clip that is cut from a take: the same clip, mended to end on the pose that it has on this frame. */
  looped?(loopStart: number): SourceClip;
}

/** What a source does to show one clip on the model. */
export interface ClipPlaying {
  /** What the samples hold, in order. */
  channels: Digested<SampleChannels>;
  /** The step whose payload holds the poses on these frames. `name` is the clip's name in messages. */
  sample(name: string, frames: readonly number[]): Step<SampleReport>;
  /** The model's meshes that are the same in the clip's file. Only these meshes can be deformed. */
  meshNames: string[];
  /** Its digest covers all that the meshes' shapes depend on. */
  deform: Digested<Deform>;
  /**
   * For `verify`: has the source render the colours of some triangles' centres, on these frames. It is absent if the
   * source's materials go into the bundle as they are.
   */
  probeColors?(frames: readonly number[], probes: readonly ColorProbes[]): Promise<Float32Array>;
  /** The Blender that plays the clip, if one does. A farm hands the later work on it to workers that have the same. */
  blender?: Installation;
}

/** Motion that has been fitted to a character's rig. It places the armature and every bone. */
export interface GivenMotion {
  /** The rate of its frames, which need not be the model's. */
  fps: number;
  /** The objects that it places too. The others are left to the model. */
  objects: string[];
  morphs: SampleChannels["morphs"];
  /** A pose depends on its own frame alone, and not on which others are asked for. The digest covers all the poses. */
  poses: Digested<(frames: readonly number[], name: string) => Promise<GivenPoses>>;
}

export interface OriginalMotion {
  /** The clip's name in the library. */
  take: string;
  /** For each frame, where each joint of the library's skeleton is, at the character's size and place. */
  skeletonOn(frames: readonly number[], name: string): Promise<{ joints: SourceJoint[]; places: Vector3[][] }>;
}

export interface GivenPoses {
  /** For each frame, the world matrix of each of the rig's nodes, as in a `Motion`. */
  worlds: Float64Array;
  /** For each frame, the weight of each of the given morphs. */
  weights: Float64Array;
  report: SampleReport;
}

export interface ColorProbes {
  mesh: string;
  /** Each three of these are the corners of one triangle. */
  corners: number[];
}

/** Jobs that leave a Blender ready for the next save of one file. Their results are not needed. */
export interface Rehearsal extends Pick<JobOptions, "reads"> {
  /** When the file was last saved. */
  savedMs: number;
  blender: Installation;
  jobs: Job[];
}

/** A clip with the name that it has in the game. */
export interface NamedClip {
  name: string;
  source: SourceClip;
}

/** What an editor has to turn on to show the clip. */
export interface ClipPlayback {
  action?: string;
  slot?: string;
  tracks?: string[];
  timeline?: true;
  /** For a prop, every action that plays. An owner is named as in `OBJECT:Door`. */
  bindings?: { owner: string; action: string; slot?: string }[];
  /** The clip is the whole of one action, so its range changes with the action's range. */
  isWholeAction: boolean;
}

/**
 * A pose is the armature's world matrix, then each bone's, then each object's. After the last pose come each pose's
 * weights and the values of the rig's properties, which are NaN where the file does not have them.
 */
export interface SampleChannels {
  bones: string[];
  objects: string[];
  morphs: [object: string, morph: string][];
}

export interface SampleReport {
  /** The bones that moved again each time that one frame was evaluated. */
  unsettled: string[];
  /** A cosmetic driver changes only what an editor shows. */
  failedDrivers: { ownerName: string; path: string; isCosmetic: boolean }[];
  /** The materials that have an animated factor above 1, which glTF cannot hold. */
  clippedMaterials: string[];
  /** For a retargeted clip. */
  fit?: FitQuality;
}
