/** The third step of the pipeline: makes the character's .glb. */

import { sha256 } from "../../cache/digest.js";
import { defineStep } from "../../cache/step.js";
import type { Content } from "../../cache/store.js";
import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import type { WithFindings } from "../../diagnostics/gather-findings.js";
import type { ClipData, JointData } from "../../format/character-data.js";
import { bundleFindings } from "./bundle-findings.js";
import type { BundleInputs } from "./bundle-inputs.js";
import type { BundleBase, BundleParts, MeasuredClip } from "./bundle-parts.js";
import type { Analysis } from "./clip-work.js";
import { probeSkin } from "./skin-probe.js";

/** All that a build needs to know of a bundle without having its bytes. */
export interface BundleSummary {
  sha256: string;
  bytes: number;
  joints: JointData[];
  /** For each rig node, its node in the .glb. For a stretched bone, this is the rigid node and not the scale joint. */
  nodeOf: number[];
  /** In the order of the plan's clips. */
  clips: (Omit<ClipData, "events"> & Pick<Analysis, "ends">)[];
  findings: Diagnostic[];
}

export interface Bundle {
  summary: BundleSummary;
  /** Absent if the same bytes are already published. Skipping them makes a build with nothing to do quick. */
  glb?: Uint8Array;
}

/** The cache keeps only the summary, since the bytes are cheap to assemble again. The bytes are passed to `keep`. */
const summaryStep = defineStep<BundleInputs, BundleSummary, { parts: BundleParts; keep(glb: Uint8Array): void }>({
  kind: "bundle",
  labels: {
    model: "the model",
    look: "the model",
    metresPerUnit: "the model",
    clips: "a clip",
    options: "a setting",
  },
  async make({ look, options }, { parts, keep }) {
    // The source reads its materials and textures while the clips are analysed and reduced.
    const modelFindings = look.findings.load();
    modelFindings.catch(() => {});
    const base = await parts.base();
    // The source deforms its own meshes while the clips are reduced.
    const [skinFindings, { glb, clips }] = await Promise.all([probeSkin(parts, base), parts.assemble(base)]);
    keep(glb);
    const { rig, skeleton } = base;
    return {
      meta: {
        sha256: sha256(glb),
        bytes: glb.length,
        joints: jointData(base),
        nodeOf: rig.value.nodes.map((_, index) => skeleton.value.joints.findIndex(({ node }) => node === index)),
        clips: clips.map(clipData),
        findings: [...skinFindings, ...bundleFindings(base, await modelFindings, clips, options)],
      },
    };
  },
});

export async function makeBundle(
  parts: BundleParts,
  isPublished: (sha256: string) => Promise<boolean>,
): Promise<WithFindings<Bundle>> {
  const { cache } = parts.tools;
  let glb: Uint8Array | undefined;
  const keep = (bytes: Uint8Array): void => {
    glb = bytes;
  };
  const step = summaryStep(undefined, parts.inputs, { parts, keep });
  let { meta: summary } = await cache.run(step);
  // The summary is made again too: if cache entries were evicted, Blender may not give the same bytes twice.
  if (!glb && !(await isPublished(summary.sha256)))
    summary = ((await step.make(cache.keyOf(step))) as Content<BundleSummary>).meta;
  return { value: { summary, glb }, findings: summary.findings };
}

function jointData({ skeleton, rig }: BundleBase): JointData[] {
  return skeleton.value.joints.flatMap(({ name, parent, node, role }, index) => {
    const joint = {
      name,
      node: index,
      parent: parent < 0 ? undefined : parent,
      scaleOf: role === "scale" ? parent : undefined,
    };
    return rig.value.nodes[node].kind === "object" ? [] : [joint];
  });
}

function clipData({ motion, analysis, error }: MeasuredClip): BundleSummary["clips"][number] {
  const { loop } = motion.recipe.value;
  return {
    frames: analysis.frames,
    ends: analysis.ends,
    loopStart: loop && loop.leadIn + 1,
    errorMm: Math.ceil(error.metres * 1e6) / 1000,
    ...analysis.baked,
  };
}
