/** The third step of the pipeline: makes the character's .glb. */

import { sha256 } from "../../cache/digest.js";
import { defineStep } from "../../cache/step.js";
import type { Content } from "../../cache/store.js";
import { ownJoint } from "../../clip/skeleton.js";
import { inOrder } from "../../concurrency/in-order.js";
import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import type { WithFindings } from "../../diagnostics/gather-findings.js";
import type { ClipData, JointData, LodData, SkinData } from "../../format/character-data.js";
import { type AssembledFiles, packNames } from "../../gltf/assemble.js";
import type { BundleBase } from "./bundle-base.js";
import { bundleFindings } from "./bundle-findings.js";
import type { BundleInputs, LastFit } from "./bundle-inputs.js";
import type { BundleParts, MeasuredClip } from "./bundle-parts.js";
import type { Analysis } from "./clip-work.js";
import { additionsNote } from "./skin-findings.js";
import { textureFindings } from "./texture-steps.js";

/** All that a build needs to know of a bundle without having its bytes. */
export interface BundleSummary {
  sha256: string;
  bytes: number;
  packs: { name: string; sha256: string; bytes: number }[];
  joints: JointData[];
  skin?: SkinData;
  lods?: LodData[];
  lastFit?: LastFit;
  /** For each rig node, its node in the .glb. For a stretched bone, this is the rigid node and not the scale joint. */
  nodeOf: number[];
  /** In the order of the plan's clips. */
  clips: (Omit<ClipData, "events"> & Pick<Analysis, "ends" | "fit">)[];
  findings: Diagnostic[];
}

export interface Bundle {
  summary: BundleSummary;
  /** Absent if the same bytes are already published. Skipping them makes a build with nothing to do quick. */
  glb?: Uint8Array;
  /** In the order of the summary's. They are absent whenever the .glb is. */
  packs?: Uint8Array[];
}

/** The cache keeps only the summary, since the bytes are cheap to assemble again. The bytes are passed to `keep`. */
const summaryStep = defineStep<BundleInputs, BundleSummary, { parts: BundleParts; keep(files: AssembledFiles): void }>({
  kind: "bundle",
  labels: {
    model: "the model",
    look: "the model",
    bendyBones: "the model",
    clips: "a clip",
    draftFrom: "a clip",
    options: "a setting",
  },
  async make({ look, options }, { parts, keep }) {
    // The source reads its materials and textures while the clips are analysed and reduced.
    const modelFindings = inOrder([
      look.findings.load(),
      textureFindings(look.materials, options.textures, parts.tools),
    ]);
    modelFindings.catch(() => {});
    const withSkin = options.export.skin === "exact" ? withExactSkin : withPlainSkin;
    const { base, glb, packs, clips, skin, lastFit, findings } = await withSkin(parts, await parts.plainBase());
    keep({ glb, packs });
    const lods =
      options.export.lods.length > 0
        ? await (await import("./lod-errors.js")).measureLods(base, parts.inputs, parts.tools)
        : undefined;
    const { rig, skeleton } = base;
    return {
      meta: {
        sha256: sha256(glb),
        bytes: glb.length,
        packs: packNames(clips).map((name, at) => ({ name, sha256: sha256(packs[at]), bytes: packs[at].length })),
        joints: jointData(base),
        skin,
        lods: lods?.value,
        lastFit,
        nodeOf: rig.value.nodes.map((_, index) => ownJoint(skeleton.value, index)),
        clips: clips.map(clipData),
        findings: [
          ...findings,
          ...bundleFindings(base, (await modelFindings).flat(), clips, options),
          ...(lods?.findings ?? []),
        ],
      },
    };
  },
});

interface Assembled extends Pick<BundleSummary, "skin" | "lastFit" | "findings">, AssembledFiles {
  base: BundleBase;
  clips: MeasuredClip[];
}

async function withPlainSkin(parts: BundleParts, plain: BundleBase): Promise<Assembled> {
  // The code for skins loads only when a bundle is made, which keeps a build with nothing to do quick.
  const { plainSkinFindings } = await import("./plain-skin.js");
  // The source deforms its own meshes while the clips are reduced.
  const assembling = parts.exactSkin(plain).then(async (reshaped) => {
    const { base = plain, findings = [] } = reshaped ?? {};
    return { base, findings, ...(await parts.assemble(base)) };
  });
  const [findings, made] = await Promise.all([plainSkinFindings(plain, parts.inputs, parts.tools), assembling]);
  return { ...made, findings: [...findings, ...made.findings] };
}

/** The plain bundle is made too, while the source deforms its meshes. It is the measure of what has been added. */
async function withExactSkin(parts: BundleParts, plainBase: BundleBase): Promise<Assembled> {
  const [exact, plain] = await Promise.all([parts.exactSkin(plainBase), parts.assemble(plainBase)]);
  if (!exact) return { base: plainBase, ...plain, findings: [] };
  const { base, errorMetres, isAllMeasured, lastFit, isDraft, findings } = exact;
  const { glb, packs, clips } = await parts.assemble(base);
  const bytesOf = (files: AssembledFiles): number =>
    files.packs.reduce((sum, pack) => sum + pack.length, files.glb.length);
  const skin = {
    joints: base.skeleton.value.joints.length - plainBase.skeleton.value.joints.length,
    morphs: base.rig.value.morphs.length - plainBase.rig.value.morphs.length,
    bytes: bytesOf({ glb, packs }) - bytesOf(plain),
    errorMm: Math.ceil((errorMetres + Math.max(0, ...clips.map(({ error }) => error.metres))) * 1e6) / 1000,
    draft: isDraft || undefined,
  };
  const isChanged = Buffer.compare(glb, plain.glb) !== 0;
  return {
    base,
    glb,
    packs,
    clips,
    skin,
    lastFit,
    findings: isChanged ? [...findings, additionsNote(skin, isAllMeasured)] : findings,
  };
}

export async function makeBundle(
  parts: BundleParts,
  isPublished: (summary: BundleSummary) => Promise<boolean>,
): Promise<WithFindings<Bundle>> {
  const { cache } = parts.tools;
  let files: AssembledFiles | undefined;
  const keep = (made: AssembledFiles): void => {
    files = made;
  };
  const step = summaryStep(undefined, parts.inputs, { parts, keep });
  let { meta: summary } = await cache.run(step);
  // The summary is made again too: if cache entries were evicted, Blender may not give the same bytes twice.
  if (!files && !(await isPublished(summary)))
    summary = ((await step.make(cache.keyOf(step))) as Content<BundleSummary>).meta;
  return { value: { summary, ...files }, findings: summary.findings };
}

function jointData({ skeleton, rig }: BundleBase): JointData[] {
  const { joints } = skeleton.value;
  return joints.flatMap(({ name, parent, node }, index) => {
    const own = rig.value.nodes[node];
    const joint = {
      name,
      node: index,
      parent: parent < 0 ? undefined : parent,
      scaleOf: joints[parent]?.node === node ? ownJoint(skeleton.value, node) : undefined,
      segmentOf: own.segmentEnd === undefined ? undefined : ownJoint(skeleton.value, own.parent),
    };
    return own.kind === "object" ? [] : [joint];
  });
}

function clipData({ motion, analysis, error }: MeasuredClip): BundleSummary["clips"][number] {
  const { loop } = motion.recipe.value;
  return {
    frames: analysis.frames,
    ends: analysis.ends,
    fit: analysis.fit,
    loopStart: loop && loop.leadIn + 1,
    errorMm: Math.ceil(error.metres * 1e6) / 1000,
    ...analysis.baked,
  };
}
