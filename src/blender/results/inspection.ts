/** The result of the `inspect` job. `blender-scripts/extract/protocol/inspection.py` is the Python side. */

import * as z from "zod";
import { skinFactSchema } from "./model.js";
import { invalidDriverSchema } from "./sampling.js";
import { namedFrameSchema } from "./survey.js";

/** A matrix at rest, as 12 numbers in Blender's axes and units. */
const matrixSchema = z.array(z.number()).length(12);

/** An image, a font, a cache or any other file that Blender reads, apart from a library. */
const linkedFileSchema = z.strictObject({
  /** The name is unique in a document. */
  name: z.string(),
  /** The file's path, as the .blend file spells it. */
  stored: z.string(),
  /** The library that links the file. A relative path starts from that library's folder. */
  library: z.string().nullable(),
  /** Whether the path names one file, one file of a numbered sequence, or the folder of a Geometry Nodes bake. */
  form: z.enum(["file", "sequence", "bake"]),
});

const fingerprintSchema = z.strictObject({
  digest: z.string(),
  /** Something could change without changing the digest. */
  unsure: z.boolean(),
  /** The files that can shape geometry. The digest does not cover their content, nor the content of `textures`. */
  shapingFiles: z.array(linkedFileSchema),
  /** The files that only materials read. */
  textures: z.array(linkedFileSchema),
});

const meshFingerprintSchema = z.strictObject({
  object: z.string(),
  /** Covers the mesh with its shape keys at zero. Materials count only by their names. */
  mesh: fingerprintSchema,
  /** Each relative shape key of a mesh, muted or not. Any other shape keys are covered by `mesh`. */
  shapeKeys: z.array(z.strictObject({ name: z.string(), digest: z.string() })),
  /** Covers the values that those shape keys have at rest. */
  shapeKeyValues: fingerprintSchema.nullable(),
});

const imageFingerprintSchema = z.strictObject({
  id: z.string(),
  /** One of the model's materials leads to the image. If none does, `content` leaves out any packed data. */
  isUsed: z.boolean(),
  /** Materials can be exported without reading the image. */
  canGoUnread: z.boolean(),
  content: fingerprintSchema,
});

const modelFingerprintsSchema = z.strictObject({
  meshes: z.array(meshFingerprintSchema),
  /** Covers the materials and the settings of their images, but not the pixels. */
  materials: fingerprintSchema,
  images: z.array(imageFingerprintSchema),
});

const boneSchema = z.strictObject({
  name: z.string(),
  parent: z.string().nullable(),
  deforms: z.boolean(),
  /** More than 1 for a bendy bone. */
  segments: z.number(),
  length: z.number(),
  /** The matrix is relative to the armature object. */
  rest: matrixSchema,
  /** For a bone whose armature deforms a mesh before the rig does: the rig's bone that then moves its vertices most. */
  carrier: z.string().nullable(),
});

const objectSchema = z.strictObject({
  id: z.string(),
  name: z.string(),
  world: matrixSchema,
  skinned: z.boolean(),
  /** Some vertices have no weights, so they move with the armature object alone. */
  hasUnweighted: z.boolean(),
  isKeyed: z.boolean(),
  drivenPaths: z.array(z.string()),
  hasConstraints: z.boolean(),
  hasVertexParent: z.boolean(),
  /** It is not skinned, but one of its modifiers follows the rig or something that is animated. */
  hasDeformers: z.boolean(),
  /** The facts about modifiers come first, in the order of the stack. Many of them do no harm. */
  skinFacts: z.array(skinFactSchema),
  /** `type` is Blender's name for the type of modifier, or `HAIR_DYNAMICS` or `RIGID_BODY`. */
  simulations: z.array(z.strictObject({ name: z.string(), type: z.string() })),
  /** A digest of a mesh's vertices and weights. In an animation file, it is null for a mesh that is linked. */
  shape: z.string().nullable(),
  /**
   * Covers everything that positions the object, except what moves the rig. Null for a skinned mesh, which is never sampled.
   */
  placement: fingerprintSchema.nullable(),
  morphs: z.array(z.strictObject({ name: z.string(), value: z.number() })),
  hasDrivenMorphs: z.boolean(),
  /** On an empty that stands for a hitbox or a hurtbox: its display size, and its custom properties. */
  box: z.strictObject({ size: z.number(), data: z.record(z.string(), z.json()) }).nullable(),
});

const stripSchema = z.strictObject({
  action: z.string(),
  slot: z.string().nullable(),
  start: z.number(),
  end: z.number(),
  actionStart: z.number(),
  actionEnd: z.number(),
  scale: z.number(),
  repeat: z.number(),
  reversed: z.boolean(),
  /** The strip fades, or has modifiers, or its influence or time is keyed. */
  shaped: z.boolean(),
});

const trackSchema = z.strictObject({
  name: z.string(),
  audible: z.boolean(),
  digest: z.string(),
  strips: z.array(stripSchema),
});

const ownerSchema = z.strictObject({
  id: z.string(),
  name: z.string(),
  /** The owner is the armature that the job's `origin` names. */
  isAttacker: z.boolean(),
  /** The owner can change the shape of a mesh, as a lattice can, and nothing else of the character. */
  onlyDeforms: z.boolean(),
  /** The owner is a material, or some of its nodes. */
  onlyShades: z.boolean(),
  /** The owner is an armature that is not joined to the rig, and some object in the file is skinned to it. */
  skinsObjects: z.boolean(),
  /** One of its drivers reads the scene's frame. */
  followsFrame: z.boolean(),
  active: z.strictObject({ action: z.string(), slot: z.string().nullable() }).nullable(),
  /** The influence, blend type and extrapolation of the active action, as text that is only compared. */
  mixing: z.string(),
  tracks: z.array(trackSchema),
});

/** The first or last keyed frame. */
const keyEdgeSchema = z.strictObject({
  frame: z.number(),
  /** The next keyed frame inward. */
  neighbour: z.number(),
  /** Some of the data paths that have a key on `frame`. */
  paths: z.array(z.string()),
  /** Some of the data paths that have a key on `neighbour`. */
  neighbourPaths: z.array(z.string()),
  /** The number of frames that have a key, from this edge to the other. */
  keyedFrames: z.number(),
});

const channelSchema = z.strictObject({
  path: z.string(),
  /** The id of the owner on which the path was looked up. */
  owner: z.string(),
  /** What the path leads to. An example of `other-rotation-mode` is an Euler angle of a bone that uses quaternions. */
  target: z.enum(["value", "absent", "visibility", "other-rotation-mode"]),
  /** The channel's key in `savedValues`, if it has one. */
  savedValue: z.string().nullable(),
});

/** The channels that a part keys. Parts that key the same channels of the same owners share one set. */
const channelSetSchema = z.strictObject({
  /** A channel whose target is a value with a safe default is not listed. */
  unusual: z.array(channelSchema),
  /** The keyed paths that end in `rotation_mode`. */
  rotationModePaths: z.array(z.string()),
});

/** The curves of one slot, or of a whole action before Blender 4.4. */
const partSchema = z.strictObject({
  slot: z.string().nullable(),
  slotName: z.string().nullable(),
  /** The ids of the owners that the curves move. It is empty if they move nothing of this character. */
  owners: z.array(z.string()),
  /** The owners play the part, or have it in their NLA. */
  assigned: z.boolean(),
  /** The name of something outside the character that the curves seem to be for. */
  elsewhere: z.string().nullable(),
  curveCount: z.number(),
  digest: z.string(),
  timing: z.strictObject({ first: keyEdgeSchema, last: keyEdgeSchema, steps: z.array(z.number()) }).nullable(),
  /** An index into `channelSets`. */
  channelSet: z.number(),
});

const actionSchema = z.strictObject({
  id: z.string(),
  name: z.string(),
  library: z.string().nullable(),
  manualRange: z.tuple([z.number(), z.number()]).nullable(),
  cyclic: z.boolean(),
  /** An Action constraint uses the action, so it is part of the rig. */
  inConstraint: z.boolean(),
  markers: z.array(namedFrameSchema),
  parts: z.array(partSchema),
});

/** Something besides the pose that is keyed or driven, and can be sampled. */
const liveValueSchema = z.strictObject({
  kind: z.enum(["visibility", "material", "custom", "size"]),
  /** The name of the object, the material or the bone. It is empty for a custom property of the rig itself. */
  holder: z.string(),
  /** The pointer within a glTF material, or the name of the custom property. */
  name: z.string(),
  width: z.number(),
});

/** A keyed or driven channel that nothing reads, unless it is a custom property that the settings choose. */
const lostChannelSchema = z.strictObject({
  kind: z.enum(["material", "custom", "uv-warp", "placement", "instance", "switch", "setting"]),
  owner: z.string(),
  path: z.string(),
  /** As a live value has them. For a material, `name` is that of the node and its input, or of a modifier. */
  holder: z.string().nullable(),
  name: z.string().nullable(),
  /** The ids of the actions that key it, or null if it is driven. */
  actions: z.array(z.string()).nullable(),
});

export const inspectionSchema = z.strictObject({
  world: matrixSchema,
  bones: z.array(boneSchema),
  objects: z.array(objectSchema),
  /** Every data-block whose animation can reach the character. The armature object is first. */
  owners: z.array(ownerSchema),
  actions: z.array(actionSchema),
  channelSets: z.array(channelSetSchema),
  /** The value that was saved for each keyed channel that has no safe default. */
  savedValues: z.record(z.string(), z.number()),
  values: z.array(liveValueSchema),
  lostChannels: z.array(lostChannelSchema),
  failedDrivers: z.array(invalidDriverSchema),
  /** Covers everything that can move the rig or change `values`, except actions. */
  motion: fingerprintSchema,
  model: modelFingerprintsSchema.nullable(),
});

export type LinkedFile = z.infer<typeof linkedFileSchema>;
export type Fingerprint = z.infer<typeof fingerprintSchema>;
export type MeshFingerprint = z.infer<typeof meshFingerprintSchema>;
export type ImageFingerprint = z.infer<typeof imageFingerprintSchema>;
export type ModelFingerprints = z.infer<typeof modelFingerprintsSchema>;
export type InspectedBone = z.infer<typeof boneSchema>;
export type NlaStrip = z.infer<typeof stripSchema>;
export type NlaTrack = z.infer<typeof trackSchema>;
export type KeyEdge = z.infer<typeof keyEdgeSchema>;
export type LiveValue = z.infer<typeof liveValueSchema>;
export type LostChannel = z.infer<typeof lostChannelSchema>;
export type ChannelSet = z.infer<typeof channelSetSchema>;
export type ObjectFacts = z.infer<typeof objectSchema>;
export type OwnerFacts = z.infer<typeof ownerSchema>;
export type PartFacts = z.infer<typeof partSchema>;
export type ActionFacts = z.infer<typeof actionSchema>;
export type InspectionFacts = z.infer<typeof inspectionSchema>;
