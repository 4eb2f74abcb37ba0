/** The schemas of what a build publishes. `format` holds the types, because the runtime cannot import zod. */

import * as z from "zod";
import { type CharacterData, HIT_DIRECTIONS, PLAY_KINDS, SCENERY_KINDS } from "../format/character-data.js";
import { FBX_ENGINES, FORMAT_VERSIONS, type Manifest } from "../format/manifest.js";
import { controllerDataSchema } from "./controller-data-schema.js";

const frame = z.int().min(1);
const index = z.int().min(0);
const flags = z.array(z.string());
const yes = z.literal(true);
const gameData = z.json().optional();

// Objects are loose, because later releases may add fields without a new format version.
const fileEntry = z.looseObject({ path: z.string(), sha256: z.string().regex(/^[0-9a-f]{64}$/), bytes: index });

const fbxEntry = z.looseObject({
  engine: z.enum(FBX_ENGINES),
  mesh: fileEntry,
  clips: z.record(z.string(), fileEntry),
});

export const manifestSchema = z.looseObject({
  formatVersion: z.literal(FORMAT_VERSIONS),
  characters: z.record(
    z.string(),
    z.looseObject({
      bundle: fileEntry,
      data: fileEntry,
      packs: z.record(z.string(), fileEntry).optional(),
      fbx: fbxEntry.optional(),
      stale: yes.optional(),
    }),
  ),
}) satisfies z.ZodType<Manifest>;

const windowData = z.looseObject({
  name: z.string(),
  first: frame,
  last: frame,
  flags: flags.optional(),
  clipFirst: frame.optional(),
  clipLast: frame.optional(),
  data: gameData,
});

const boxes = z
  .array(
    z.looseObject({
      name: z.string(),
      first: frame.optional(),
      last: frame.optional(),
      radius: z.number().min(0),
      group: z.string().optional(),
      data: gameData,
      track: z.string(),
    }),
  )
  .optional();

const stateBoxes = z.looseObject({
  frames: frame,
  loopStart: frame.optional(),
  stepsPerMetre: z.number().positive(),
  hitboxes: boxes,
  hurtboxes: boxes,
});

const stateData = z.looseObject({
  clip: z.string().nullable(),
  play: z.enum(PLAY_KINDS),
  ...z
    .object({
      fallback: yes,
      fallbackTo: z.string(),
      missing: yes,
      air: z.string(),
      frames: frame,
      actionable: frame,
      iasa: frame,
      windows: z.array(windowData),
      flags,
      cues: z.array(z.looseObject({ name: z.string(), frame })),
      leadIn: frame,
      stretch: z.looseObject({ to: z.string(), times: z.number().optional(), clipShare: z.number().optional() }),
      lasts: z.looseObject({ min: frame.optional(), max: frame.optional() }),
      next: z.array(z.looseObject({ state: z.string(), frame: frame.optional() })),
      onLanding: z.array(z.string()),
      landingClip: z.string(),
      landingLag: index,
      startsBackward: yes,
      scenery: z.object({ kind: z.enum(SCENERY_KINDS), box: z.string().optional() }),
      cancels: z.array(
        z.looseObject({ first: frame, last: frame, into: z.array(z.string()), when: z.string().optional() }),
      ),
      data: gameData,
    })
    .partial().shape,
});

const stretches = z.array(z.looseObject({ first: frame, last: frame }));

const clipData = z.looseObject({
  frames: frame,
  loopStart: frame.optional(),
  events: z.array(z.looseObject({ name: z.string(), frame, argument: z.string().optional() })),
  errorMm: z.number().min(0),
  pack: z.string().optional(),
  mirrorOf: z.string().optional(),
  additive: z
    .looseObject({
      reference: z.union([z.literal("rest"), z.looseObject({ clip: z.string(), frame })]),
      translation: z.literal("base + delta"),
      rotation: z.literal("base * delta"),
      scale: z.literal("base * delta"),
      weights: z.literal("base + delta"),
    })
    .optional(),
  rootMotion: z
    .looseObject({ keys: z.array(z.tuple([z.number(), z.number(), z.number(), z.number()])), speed: z.number().min(0) })
    .optional(),
  contacts: z.looseObject({ left: stretches, right: stretches }).optional(),
  sync: z.array(z.looseObject({ name: z.string(), frame })).optional(),
});

export const characterDataSchema = z.looseObject({
  formatVersion: z.literal(FORMAT_VERSIONS),
  id: z.string(),
  fps: z.number().positive(),
  values: z.record(
    z.string(),
    z.union([z.number(), z.boolean(), z.string(), z.object({ width: z.number(), height: z.number() })]),
  ),
  joints: z.array(
    z.looseObject({
      name: z.string(),
      node: index,
      parent: index.optional(),
      scaleOf: index.optional(),
      segmentOf: index.optional(),
    }),
  ),
  skin: z
    .looseObject({ joints: index, morphs: index, bytes: z.int(), errorMm: z.number(), draft: z.boolean().optional() })
    .optional(),
  costumes: z.record(z.string(), z.array(z.string())).optional(),
  palettes: z.array(z.string()).optional(),
  lods: z.array(z.looseObject({ triangles: index, errorMm: z.number().min(0) })).optional(),
  hitReactions: z
    .array(
      z.looseObject({
        state: z.string(),
        maxFrames: frame.optional(),
        direction: z.enum(HIT_DIRECTIONS).optional(),
        grounded: z.boolean().optional(),
      }),
    )
    .optional(),
  fidgets: z.looseObject({ during: z.string(), afterFrames: frame, states: z.array(z.string()) }).optional(),
  masks: z.record(z.string(), z.array(z.number().min(0).max(1))).optional(),
  sockets: z.record(z.string(), z.looseObject({ node: index })).optional(),
  limbs: z.record(z.string(), z.looseObject({ nodes: z.array(index), reach: z.number().min(0) })).optional(),
  controller: controllerDataSchema.optional(),
  clips: z.record(z.string(), clipData),
  packs: z.record(z.string(), z.looseObject({ sha256: z.string() })).optional(),
  states: z.record(z.string(), stateData),
  boxes: z.record(z.string(), z.union([z.string(), stateBoxes.extend({ air: stateBoxes.optional() })])).optional(),
}) satisfies z.ZodType<CharacterData>;
