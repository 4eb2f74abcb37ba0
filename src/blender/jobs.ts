/**
 * The jobs that are sent to a worker. `blender-scripts/extract/protocol/jobs.py` is the Python side.
 * The types of the answers are exported from here too, so that callers need not load their schemas.
 */

import type { Edits } from "./blend-file/edits.js";
import type { Packed } from "./fbx-job.js";
import type { LiveValue } from "./results/inspection.js";
import type { MeshLayout, TextureRecipe } from "./results/model.js";
import type { NamedFrame } from "./results/survey.js";

export type { FailedAddon, Greeting, Results } from "./answers.js";
export type {
  ActionPart,
  FailedDriver,
  InspectedAction,
  InspectedObject,
  Inspection,
  Owner,
} from "./interpreted-inspection.js";
export type { ImportedTake } from "./results/importing.js";
export type {
  ChannelSet,
  Fingerprint,
  ImageFingerprint,
  InspectedBone,
  InspectionFacts,
  KeyEdge,
  LinkedFile,
  LiveValue,
  LostChannel,
  MeshFingerprint,
  ModelFingerprints,
  NlaStrip,
  NlaTrack,
  ObjectFacts,
  OwnerFacts,
} from "./results/inspection.js";
export type {
  BakeResult,
  LookFacts,
  MaterialsResult,
  MeshLayout,
  MeshResult,
  PrimitivePlan,
  ShapeKeyResult,
  SkinFact,
  TextureRecipe,
} from "./results/model.js";
export type { InvalidDriver } from "./results/sampling.js";
export type { Library, NamedFrame, Survey, SurveyedArmature, SurveyedObject } from "./results/survey.js";

/** How a file of another format is imported. One that is over a limit is refused before the slow part. */
export interface Importing {
  format: "fbx" | "bvh" | "gltf";
  mostBones: number;
  mostFrames: number;
  /** The game's frame rate, at which `mostFrames` is counted. Null counts at the file's own. */
  fps: number | null;
}

/** A source file, with everything that a worker needs to open it. */
export interface Document {
  path: string;
  /** Covers the file and all that it reads, so that a worker never reuses what it loaded before a save. */
  digest: string;
  /** Maps a library's stored path to its real one, for the libraries that are not where the file says. */
  libraries: Record<string, string>;
  /** Maps the name of each linked file that the job reads to the path at which it was found. */
  files: Record<string, string>;
  /** Another file, whose actions are used in place of this file's actions. */
  borrowFrom: string | null;
  scripts: boolean;
  /** Null for a .blend file. */
  importing: Importing | null;
}

/** An armature whose bones become a part of the character's skeleton. */
export interface JoinedArmature {
  id: string;
  /** The bone that it hangs from. */
  parent: string | null;
  /** The name in the skeleton of the armature object itself, and then of each of its bones. */
  names: string[];
}

/** The objects that make the character, by id. An id is a name that also tells libraries apart. */
export interface CharacterMembers {
  /** Null for a prop, for which Blender makes an armature with no bones. */
  armature: string | null;
  joined: JoinedArmature[];
  objects: string[];
  /** For the victim of a throw: the attacker's bone that poses are relative to. */
  origin: { armature: string; bone: string } | null;
  /** The ids of a material, and of another that a palette shows in its place. */
  swaps: [from: string, to: string][];
}

export interface Binding {
  owner: string;
  action: string;
  slot: string | null;
}

/** What Blender plays: actions alone, named NLA tracks, or the timeline as it was saved. */
export interface Take {
  kind: "actions" | "tracks" | "timeline";
  bindings: Binding[];
  tracks: string[];
  /** Values for channels that have no safe default and that this take does not key. */
  held: Record<string, number>;
}

/** Poses that were worked out elsewhere. A *move* takes a world matrix at rest to the one in the pose. */
export interface GivenPoses {
  /** In rising order. */
  frames: number[];
  bones: string[];
  /** For each bone that is placed, the one of `bones` whose move it makes. */
  leaders: Record<string, string>;
  /** As in `SampleTargets`. */
  carriers: Record<string, string>;
  objects: string[];
  morphs: [object: string, shapeKey: string][];
  /** For each frame: the armature's move, each bone's, each object's world matrix, and each morph's weight. */
  numbers: Packed;
}

/** Blender shows the poses in place of any action. All else is as in a take that keys nothing. */
export interface GivenTake extends Pick<Take, "held"> {
  kind: "given";
  poses: GivenPoses;
}

export interface Playing {
  members: CharacterMembers;
  take: Take | GivenTake;
  frames: number[];
  /** The frame on which to test whether the rig needs more than one evaluation to settle. */
  probeFrame: number;
}

export interface SampleTargets {
  bones: string[];
  objects: string[];
  morphs: [object: string, shapeKey: string][];
  values: LiveValue[];
  /** Each of these bones is also moved as the skin of another bone is. */
  carriers: Record<string, string>;
}

/** The frames over which cloth and soft bodies are run. */
export interface Simulation {
  first: number;
  last: number;
  /** The frame that a loop goes back to. */
  loopStart: number | null;
}

export interface ModelOptions {
  modifiers: boolean;
  morphs: boolean;
}

export type ExporterOptions = Record<string, boolean | number | string>;

/** One of the model's objects, by id. */
export interface ModelObject {
  members: CharacterMembers;
  options: ModelOptions;
  object: string;
}

export interface MaterialsRequest {
  members: CharacterMembers;
  meshes: MeshLayout[];
  exporter: ExporterOptions;
  /** The ids of the images whose content the export is not to see. */
  unreadImages: string[];
  /** Whether the export gives a recipe in place of each texture that can be made by itself. */
  defersTextures: boolean;
}

export interface GivenAction {
  name: string;
  poses: GivenPoses;
  cyclic: boolean;
  markers: NamedFrame[];
}

export interface ActionsRequest extends Pick<Take, "held"> {
  members: CharacterMembers;
  /** They all place the same bones. */
  actions: GivenAction[];
  /** In Blender's units. A bone that the rig's controls leave further from its place is keyed directly. */
  tolerance: number;
  /** Where the worker saves the file. */
  path: string;
}

export type Job = { document: Document } & (
  | { kind: "survey" }
  | { kind: "inspect"; members: CharacterMembers; withModel: boolean }
  | ({ kind: "mesh"; withTangents: boolean; withLooseParts: boolean } & ModelObject)
  | ({ kind: "shapeKey"; name: string } & ModelObject)
  | ({ kind: "materials" } & MaterialsRequest)
  | { kind: "texture"; recipe: TextureRecipe }
  | {
      kind: "bake";
      members: CharacterMembers;
      options: ModelOptions;
      material: string;
      objects: string[];
      format: string;
    }
  | ({ kind: "colors"; options: ModelOptions; probes: { object: string; corners: number[] }[] } & Playing)
  | ({ kind: "actions" } & ActionsRequest)
  | ({ kind: "sample" } & Playing & SampleTargets)
  | ({ kind: "skin"; meshes: string[]; bendyBones: string[]; simulation: Simulation | null } & ModelOptions & Playing)
);

/** The fields that are added to a job on its way to a worker. */
export interface Delivery {
  /** If this is set, it takes the place of the job's own. */
  document?: Document;
  /** If this is null, the worker does the job with what it has, or else answers with a result of null. */
  copies: SourceCopy[] | null;
  revision: Revision | null;
}

/** All that differs between the job's document and the one whose digest is `since`. */
export interface Revision extends Edits {
  since: string;
}

/** A copy that Blender reads in place of a source file. */
export interface SourceCopy {
  path: string;
  copy: string;
  /** For a library, the path that Blender would report if it had opened the original files. */
  stored: string;
  /** Paths for the worker to write into the copy, each at a byte offset. */
  patches: { at: number; path: string }[];
}
