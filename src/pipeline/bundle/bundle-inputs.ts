/**
 * Everything that a bundle is made from. The bundle's cache key is a digest of this, and its code gets nothing else.
 */

import { digestOf } from "../../cache/digest.js";
import { Digested, type Lazy } from "../../cache/step-inputs.js";
import type { Motion } from "../../clip/motion.js";
import type { Rig } from "../../clip/rig.js";
import type { CharacterSettings } from "../../config/character-settings.js";
import type { ExportSettings } from "../../config/export-settings.js";
import type { Project } from "../../config/project.js";
import type { Costumes } from "../../format/wardrobe.js";
import type { Profile } from "../../gltf/packers.js";
import { runCustomPasses } from "../../passes/custom-pass.js";
import { type BendyBone, bendyBonesOf } from "../../skin/bendy-bones.js";
import { bakingOf, isAltered } from "../plan/clip-baking.js";
import type { Plan } from "../plan/plan.js";
import type { PlannedClip } from "../plan/planned-clip.js";
import type { CharacterSource, SampleChannels, SourceClip, SourceModel } from "../sources/common/source.js";
import type { Samples, Shaping } from "./clip-work.js";
import { type BoundModel, bindModel } from "./model-steps.js";
import { type TextureOptions, textureOptions } from "./texture-options.js";

export interface BundleInputs {
  model: Lazy<BoundModel>;
  /** The rest of the source's model, which the work on clips does not need. */
  look: Pick<SourceModel, "surfaces" | "materials" | "findings">;
  bendyBones: BendyBone[];
  clips: BundleClip[];
  options: BundleOptions;
  /** If this is present, the bundle may be a draft, which does not wait for its skin to be fitted again. */
  draftFrom?: LastFit;
}

/** Says where an exact skin's fit is in the cache, and what it was fitted to. */
export interface LastFit {
  key: string;
  /** A digest of all its inputs apart from the clips. */
  subject: string;
  /** The fit's row for each clip's first pose, and for that pose mirrored. */
  clips: { name: string; poses: number; first: number; mirrored?: number }[];
}

export interface BundleOptions {
  id: string;
  fps: number;
  profile: Profile;
  toleranceMetres: number;
  export: ExportSettings;
  costumes?: Costumes;
  textures?: TextureOptions;
}

/** A clip without its markers and frame data, so that a change to them does not make the bundle again. */
export interface BundleClip extends Pick<PlannedClip, "name" | "from" | "reference" | "pacing" | "pack"> {
  motion: MotionInputs;
  /** Settings change the clip's poses from the source's, so the bundle cannot be compared with the source. */
  isAltered: boolean;
  meshNames: string[];
  deform: SourceClip["deform"];
}

/** Everything that one clip's motion is made from, apart from the rig. */
export interface MotionInputs {
  samples: Lazy<Samples>;
  channels: Digested<SampleChannels>;
  recipe: Digested<Omit<Shaping, "layout">>;
  /** The project's own passes, if it has any. */
  passes?: Digested<(motion: Motion, rig: Rig, clip: string) => void>;
  skin?: SkinInputs;
}

/** What an exact skin adds to a clip's motion. */
export interface SkinInputs {
  /** The rig that was sampled, which lacks the segments and the correctives. */
  plainRig: Digested<Rig>;
  bendy?: { bones: BendyBone[]; bends: Lazy<Float64Array | undefined> };
  weights?: Digested<Float32Array>;
}

/** The project's and the character's settings that a bundle may depend on. */
export interface BundleRules {
  id: string;
  project: Pick<Project, "profile" | "passes" | "codeDigest">;
  settings: Pick<CharacterSettings, "export" | "toleranceMetres" | "body" | "placeOf">;
  draftFrom?: LastFit;
}

/** `samples` are in the order of the plan's clips. */
export function bundleInputs(
  source: CharacterSource,
  { clips, fps }: Plan,
  { id, project, settings, draftFrom }: BundleRules,
  samples: readonly Lazy<Samples>[],
): BundleInputs {
  const { nodes, metresPerUnit } = source.rig;
  const runPasses = (motion: Motion, rig: Rig, name: string): void =>
    runCustomPasses(project.passes, motion, rig, { name, character: id });
  const passes = project.passes.length > 0 ? new Digested(runPasses, digestOf([project.codeDigest, id])) : undefined;

  const bundleClip = (clip: PlannedClip, index: number): BundleClip => {
    const { name, from, reference, pacing, pack, origin, times, sourceFrames, loop, mirrorings } = clip;
    const { channels, meshNames, deform } = clip.source;
    const baking = bakingOf(clip, nodes, settings.body, fps);
    const recipe = new Digested({ name: origin, metresPerUnit, times, sourceFrames, loop, mirrorings, baking });
    const motion = { samples: samples[index], channels, recipe, passes };
    return { name, from, reference, pacing, pack, motion, isAltered: isAltered(clip), meshNames, deform };
  };
  const { meshes, surfaces, materials, findings } = source.model;
  const binding = {
    rig: new Digested(source.rig),
    weightsPerVertex: settings.export.weightsPerVertex,
    skinHazards: source.skinHazards,
    reshaping: source.reshaping,
  };
  return {
    model: meshes.map(binding, bindModel),
    look: { surfaces, materials, findings },
    bendyBones: bendyBonesOf(Object.values(source.rig.deformers)),
    clips: clips.map(bundleClip),
    options: {
      id,
      fps,
      profile: project.profile,
      toleranceMetres: settings.toleranceMetres,
      export: settings.export,
      costumes: source.costumes,
      textures: textureOptions(settings.export),
    },
    draftFrom,
  };
}
