import { defineStep } from "../../cache/step.js";
import type { Lazy } from "../../cache/step-inputs.js";
import { type Diagnostic, warning } from "../../diagnostics/diagnostic.js";
import { count, millimetres } from "../../diagnostics/wording.js";
import { BundlePlayer } from "../../gltf/bundle-player.js";
import type { WrittenModel } from "../../gltf/write-model.js";
import type { BundleClip, BundleOptions } from "./bundle-inputs.js";
import type { BundleBase, BundleParts, ReducedClip } from "./bundle-parts.js";
import { assembleGlb } from "./bundle-parts.js";
import type { BoundModel } from "./model-steps.js";
import { compareSkin, describeCauses, type SkinDistance } from "./skin-distance.js";

// Each probe has Blender deform the whole mesh, so only the most bent poses are probed. `verify` checks every frame.
const PROBED_CLIPS = 3;

interface ProbeInputs extends Pick<BundleBase, "rig" | "skeleton"> {
  model: Lazy<WrittenModel>;
  boundModel: Lazy<BoundModel>;
  clip: BundleClip & Pick<ReducedClip, "tracks">;
  pose: number;
  metresPerUnit: number;
  options: Pick<BundleOptions, "fps" | "profile">;
}

const probeStep = defineStep<ProbeInputs, SkinDistance[]>({
  kind: "skin check",
  labels: {
    model: "the model",
    boundModel: "the model",
    rig: "the model",
    skeleton: "the model",
    metresPerUnit: "the model",
    clip: "the clip",
    pose: "the clip",
    options: "a setting",
  },
  async make({ model, rig, skeleton, boundModel, clip, pose, metresPerUnit, options: { fps, profile } }) {
    const written = await model.load();
    const player = await BundlePlayer.open(await assembleGlb(written, { rig, skeleton }, [clip], profile));
    const comparison = { player, model: await boundModel.load(), written, metresPerUnit, fps };
    return { meta: await compareSkin(comparison, clip, [pose]) };
  },
});

/** If a mesh uses something that games cannot skin, this measures how far its skin is from Blender's. */
export async function probeSkin(parts: BundleParts, base: BundleBase): Promise<Diagnostic[]> {
  const {
    metresPerUnit,
    options: { fps, profile, toleranceMetres },
  } = parts.inputs;
  const doubtful = base.binding.meshes.filter(
    ({ skinHazards, doubts }) => skinHazards.length > 0 || Object.values(doubts).some(Boolean),
  );
  if (doubtful.length === 0) return [];
  const probed = base.clips
    .filter(({ isAltered, meshNames }) => !isAltered && doubtful.some(({ name }) => meshNames.includes(name)))
    .sort((a, b) => b.analysis.mostBent.amount - a.analysis.mostBent.amount)
    .slice(0, PROBED_CLIPS);

  // The probes run one after another, so that only one Blender has to open the file.
  const results: SkinDistance[] = [];
  const { rig, skeleton } = base;
  const [model, boundModel] = [await parts.packedMeshes(base, profile), await parts.inputs.model.byContent()];
  for (const { analysis, ...clip } of await parts.reduce(base, probed)) {
    const inputs = {
      model,
      rig,
      skeleton,
      boundModel,
      clip,
      pose: analysis.mostBent.pose,
      metresPerUnit,
      options: { fps, profile },
    };
    results.push(...(await parts.tools.cache.run(probeStep(clip.name, inputs))).meta);
  }

  return doubtful.flatMap(({ name, doubts }) => {
    const [worst] = results.filter(({ mesh }) => mesh === name).sort((a, b) => b.metres - a.metres);
    const unweighted =
      doubts.unweighted > 0
        ? ` ${count(doubts.unweighted, "vertex has", "vertices have")} no weights, and will not move with any bone.`
        : "";
    if (!worst || worst.metres <= toleranceMetres) {
      const measured = worst ? ` On the poses tried, the skin is ${millimetres(worst.metres)} from Blender's.` : "";
      return unweighted
        ? [
            warning(
              "skin-differs",
              `"${name}" is partly unweighted.${unweighted}${measured}`,
              "Give every vertex a weight.",
            ),
          ]
        : [];
    }
    const { clip, frame, blenderFrame, bone, metres, causes } = worst;
    const { text, fix } = describeCauses(causes);
    const message = `The skin of "${name}" is ${millimetres(metres)} from Blender's, near ${bone}.${text}${unweighted}`;
    return [
      warning("skin-differs", message, `${fix} "clipwright verify" measures every frame.`, {
        clip,
        frame,
        blenderFrame,
        bone,
      }),
    ];
  });
}
