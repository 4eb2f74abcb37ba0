import { type Diagnostic, warning } from "../../diagnostics/diagnostic.js";
import { count, millimetres } from "../../diagnostics/wording.js";
import { BundlePlayer } from "../../gltf/bundle-player.js";
import { isAltered } from "../plan/clip-baking.js";
import type { Plan } from "../plan/plan.js";
import type { Context } from "../sources/blend/context.js";
import type { Source } from "../sources/blend/open-sources.js";
import type { BundleFrame, Bundler } from "./bundler.js";
import { compareSkin, describeCauses, type SkinDistance } from "./skin-distance.js";

// Each probe has Blender deform the whole mesh, so only the most bent poses get one. `verify` does them all.
const PROBED_CLIPS = 3;

/** A probe deforms the meshes of the clip's file. Only those of the model's file have a fingerprint. */
export function keyOfOwnMeshes({ sources }: Plan, { file, objects }: Source): unknown {
  const hasOwn = file.document.path !== sources.model.file.document.path && objects.some(({ isEmpty }) => !isEmpty);
  return hasOwn ? file.keyInputs : null;
}

/** Where a mesh has something that games cannot skin, measures what that costs. */
export async function probeSkin(
  context: Context,
  plan: Plan,
  bundler: Bundler,
  bundle: BundleFrame,
): Promise<Diagnostic[]> {
  const doubtful = bundle.binding.meshes.filter(
    ({ hazards, doubts }) => hazards.length > 0 || Object.values(doubts).some(Boolean),
  );
  if (doubtful.length === 0) return [];
  const withMeshes = bundle.clips.filter(
    ({ steps }) =>
      !isAltered(steps.clip) &&
      steps.clip.found.source.objects.some(({ name }) => doubtful.some((mesh) => mesh.name === name)),
  );
  const probed = withMeshes
    .toSorted((a, b) => b.analysis.mostBent.amount - a.analysis.mostBent.amount)
    .slice(0, PROBED_CLIPS);

  // One after another, so that only one Blender has to open the file for them.
  const results: SkinDistance[] = [];
  for (const clip of await bundler.reduce(bundle, probed)) {
    const { meta } = await context.steps.run<SkinDistance[]>({
      kind: "skin check",
      subject: clip.steps.clip.name,
      inputs: {
        "the model": [context.steps.keyOf(bundler.model.exported), bundle.model.digest],
        "the clip's file": keyOfOwnMeshes(plan, clip.steps.clip.found.source),
        "the clip": [
          clip.steps.clip.name,
          context.steps.keyOf(clip.steps.sampled),
          clip.reduced.digest,
          clip.analysis.mostBent.pose,
        ],
      },
      async make() {
        const player = await BundlePlayer.open(await bundler.assemble(bundle, [clip]));
        const comparison = { context, plan, bundle, player, meshes: await bundler.model.meshes() };
        return { meta: await compareSkin(comparison, clip.steps.clip, [clip.analysis.mostBent.pose]) };
      },
    });
    results.push(...meta);
  }

  return doubtful.flatMap(({ name, doubts }) => {
    const [worst] = results.filter(({ mesh }) => mesh === name).sort((a, b) => b.metres - a.metres);
    const unweighted =
      doubts.unweighted > 0
        ? ` ${count(doubts.unweighted, "vertex has", "vertices have")} no weights, and will not move with any bone.`
        : "";
    if (!worst || worst.metres <= context.settings.toleranceMetres) {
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
