/** What is sent to a worker, and what comes back. `blender-scripts/extract` is the other side. */

/** A file as it is to be opened. */
export interface Document {
  path: string;
  /** Of the file and all that it reads, so that a worker never reuses what it loaded before a save. */
  digest: string;
  /** For libraries that are not where the file says: from the stored path to the real one. */
  libraries: Record<string, string>;
  /** Where each other file that the job reads was found: from a linked file's name to its path. */
  files: Record<string, string>;
  /** Another file, whose actions are used in place of this one's. */
  borrowFrom: string | null;
  scripts: boolean;
}

/** The objects that make the character, by id. An id is a name that also tells libraries apart. */
export interface Cast {
  armature: string;
  objects: string[];
  /** For the victim of a throw: the attacker's bone that poses are relative to. */
  origin: { armature: string; bone: string } | null;
}

export interface Binding {
  owner: string;
  action: string;
  slot: string | null;
}

/** What plays: actions alone, named NLA tracks, or the timeline as it was saved. */
export interface Take {
  kind: "actions" | "tracks" | "timeline";
  bindings: Binding[];
  tracks: string[];
  /** Values for channels that have no safe default and that this take does not key. */
  held: Record<string, number>;
}

export interface Playing {
  cast: Cast;
  take: Take;
  frames: number[];
  /** Where to test whether the rig needs more than one evaluation to settle. */
  probeFrame: number;
}

export interface SampleTargets {
  bones: string[];
  objects: string[];
  morphs: [object: string, shapeKey: string][];
}

export interface ModelOptions {
  modifiers: boolean;
  morphs: boolean;
  exporter: Record<string, boolean | number | string>;
}

export type Job = { document: Document } & (
  | { kind: "survey" }
  | { kind: "inspect"; cast: Cast; withModel: boolean }
  | { kind: "model"; cast: Cast; options: ModelOptions }
  | ({ kind: "sample" } & Playing & SampleTargets)
  | ({ kind: "skin"; meshes: string[]; modifiers: boolean } & Playing)
);

export interface Results {
  survey: Survey;
  inspect: Inspection;
  model: ExportedModel;
  sample: { unsettled: string[]; failedDrivers: FailedDriver[] };
  skin: { vertexCounts: number[][] };
}

export interface Greeting {
  version: string;
  build: string;
  binary: string;
  hasNumpy: boolean;
  hasExporter: boolean;
  failedAddons: FailedAddon[];
  /** Blender's own, which it removes when it ends. */
  tempFolder: string;
}

export interface FailedAddon {
  name: string;
  /** The installed modules that the name could mean. */
  modules: string[];
  /** What Python raised, if there is just one. */
  error: string | null;
}

/** A file that Blender reads in place of a source. A job is sent with those of its document, as `copies`. */
export interface SourceCopy {
  path: string;
  copy: string;
  /** For a library: its path as Blender would spell it, had it opened the originals. */
  stored: string;
  /** Paths for the worker to write into the copy, each at a byte offset. */
  patches: { at: number; path: string }[];
}

export interface NamedFrame {
  name: string;
  frame: number;
}

export interface Survey {
  fps: number;
  metresPerUnit: number;
  markers: NamedFrame[];
  actionCount: number;
  libraries: Library[];
  /** Linked objects, meshes and actions that their library did not supply. */
  placeholders: string[];
  armatures: SurveyedArmature[];
  objects: SurveyedObject[];
}

export interface Library {
  name: string;
  /** Its path, as the file spells it. */
  stored: string;
  /** Where Blender looks for it. */
  path: string;
}

/** An image, a font, a cache or any other file that Blender reads, apart from a library. */
export interface LinkedFile {
  /** Unique in a document. */
  name: string;
  /** Its path, as the file spells it. */
  stored: string;
  /** The library that links it. A relative path starts from that library's folder. */
  library: string | null;
  /** One file, one of a row of numbered files, or the folder of a Geometry Nodes bake. */
  form: "file" | "sequence" | "bake";
}

export interface SurveyedArmature {
  id: string;
  name: string;
  inScene: boolean;
  parent: string | null;
  bones: string[];
}

export interface SurveyedObject {
  id: string;
  name: string;
  /** It draws nothing. */
  isEmpty: boolean;
  linked: boolean;
  vertices: number;
  inScene: boolean;
  rendered: boolean;
  parent: string | null;
  parentBone: string | null;
  skinnedTo: string[];
  /** What constraints attach it to. */
  follows: { object: string; bone: string | null }[];
  /** Armatures that drive its shape keys, or share an action with them. */
  shapedBy: string[];
  /** The cages and hooks that its modifiers follow. */
  deformedBy: string[];
  /** It shows copies of a collection, or of its children. */
  instances: boolean;
}

export interface Fingerprint {
  digest: string;
  /** Something could change without changing the digest. */
  unsure: boolean;
  /** The files that can shape geometry. The digest does not cover their content, nor that of `textures`. */
  shapingFiles: LinkedFile[];
  /** The files that only materials read. */
  textures: LinkedFile[];
}

/** Matrices are 12 numbers in Blender's axes and units, at rest. */
export interface Inspection {
  world: number[];
  bones: InspectedBone[];
  objects: InspectedObject[];
  /** Every data-block whose animation can reach the character. The armature object is first. */
  owners: Owner[];
  actions: InspectedAction[];
  /** For keyed channels with no safe default. */
  savedValues: Record<string, number>;
  failedDrivers: FailedDriver[];
  /** Of everything but actions that can move the rig. */
  motion: Fingerprint;
  model: (Fingerprint & { unusedImages: LinkedFile[] }) | null;
}

export interface InspectedBone {
  name: string;
  parent: string | null;
  deforms: boolean;
  bendy: boolean;
  length: number;
  /** Against the armature object. */
  rest: number[];
}

export interface InspectedObject {
  id: string;
  name: string;
  world: number[];
  skinned: boolean;
  /** Some vertices have no weights, so they move with the armature object alone. */
  hasUnweighted: boolean;
  /** Keyed, driven or constrained. */
  moves: boolean;
  /** Of what places it, beside the owners. Null for a skinned mesh, which is never sampled as an object. */
  placement: Fingerprint | null;
  morphs: { name: string; value: number }[];
}

export interface Owner {
  id: string;
  name: string;
  isOtherCharacter: boolean;
  active: { action: string; slot: string | null } | null;
  mixing: string;
  tracks: NlaTrack[];
}

export interface NlaTrack {
  name: string;
  audible: boolean;
  digest: string;
  strips: NlaStrip[];
}

export interface NlaStrip {
  action: string;
  slot: string | null;
  start: number;
  end: number;
  actionStart: number;
  actionEnd: number;
  scale: number;
  repeat: number;
  reversed: boolean;
  /** It fades, or has modifiers, or its influence or time is keyed. */
  shaped: boolean;
}

export interface InspectedAction {
  id: string;
  name: string;
  library: string | null;
  manualRange: [number, number] | null;
  cyclic: boolean;
  /** An Action constraint uses it, so it is part of the rig. */
  inConstraint: boolean;
  markers: NamedFrame[];
  parts: ActionPart[];
}

/** The curves of one slot, or of a whole action before Blender 4.4. */
export interface ActionPart {
  slot: string | null;
  slotName: string | null;
  /** Whom the curves move. Empty if they move nothing of this character. */
  owners: string[];
  /** The owners play it, or have it in their NLA. */
  assigned: boolean;
  /** The name of something outside the character that the curves seem to be for. */
  elsewhere: string | null;
  curveCount: number;
  digest: string;
  timing: { first: KeyEdge; last: KeyEdge; steps: number[] } | null;
  /** Which of the channels in `savedValues` it keys. */
  keysHeld: string[];
  /** Data paths whose keys do nothing, and why. */
  ignored: Record<string, "absent" | "visibility" | "rotation-mode">;
}

/** The first or last keyed frame. */
export interface KeyEdge {
  frame: number;
  /** The next keyed frame inward. */
  neighbour: number;
  /** Some of the data paths that have a key there. */
  paths: string[];
  /** The same, for the neighbour. */
  neighbourPaths: string[];
  /** How many frames have a key, from this edge to the other. */
  keyedFrames: number;
}

export interface FailedDriver {
  label: string;
  expression: string;
  needsPython: boolean;
}

export interface ExportedModel {
  glbBytes: number;
  meshes: ExportedMesh[];
}

export interface ExportedMesh {
  id: string;
  /** Its node in the exporter's .glb. */
  node: string;
  vertexCount: number;
  weightCount: number;
  groups: string[];
  /** `reach` is how far a weight of 1 moves a vertex, in the object's units. */
  morphs: { name: string; reach: number }[];
  lostMorphs: string[];
  /** Why plain skinning may not match Blender's. */
  hazards: string[];
  /** The modifiers whose result this Blender does not repeat exactly. */
  unrepeatable: { modifier: string; cause: "bevel" | "noise" }[];
}
