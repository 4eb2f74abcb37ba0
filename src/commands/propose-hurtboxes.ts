import type { RigNode } from "../clip/rig.js";
import { failure } from "../diagnostics/failure.js";
import { affine, inverse, transformPoint, type Vector3 } from "../math/affine.js";
import type { Planned } from "../pipeline/bundle/open-bundle.js";
import { readAndPlan } from "../pipeline/compile.js";
import { forEachCharacter, type RunOptions } from "../session/each-character.js";
import { emitFindings } from "../session/events.js";
import type { BuildResult } from "../session/tally.js";
import { fitCapsules } from "../skin/fit-capsules.js";
import { skinningMatrices } from "../skin/skin-points.js";
import { pathOfCharacter } from "./path-of-character.js";

/** A hurtbox as character.yaml has it. */
export interface ProposedHurtbox {
  bone: string;
  offset: Vector3;
  to: Vector3;
  radius: number;
}

const POSES_PER_CLIP = 4;

/** Fits hurtboxes to a character's skin, and changes no file. `character` is an id or a path. */
export async function proposeHurtboxes(
  options: RunOptions,
  character: string,
): Promise<BuildResult & { hurtboxes: ProposedHurtbox[] }> {
  let hurtboxes: ProposedHurtbox[] = [];
  const paths = [await pathOfCharacter(character, options)];
  const result = await forEachCharacter({ ...options, paths }, async (session, found, settings) => {
    const attempt = await session.attempt(found, settings, async (request, partial) =>
      fitted(await readAndPlan(request, partial)),
    );
    if ("result" in attempt) hurtboxes = attempt.result;
    else emitFindings(session.emit, attempt.diagnostics);
    return attempt;
  });
  return { ...result, hurtboxes };
}

async function fitted({ parts }: Planned): Promise<ProposedHurtbox[]> {
  const [{ nodes }, points] = await Promise.all([parts.boundRig(), parts.skinPoints.load()]);
  if (points.length === 0)
    throw failure(
      "content",
      "no-mesh",
      "The character has no skin to fit hurtboxes to.",
      "Write them in character.yaml.",
    );
  const poses: Float64Array[][] = [];
  for (const clip of parts.inputs.clips) {
    const { motion } = await parts.motionOf(clip).load();
    for (let step = 0; step < POSES_PER_CLIP; step++)
      poses.push(skinningMatrices(nodes, motion, Math.floor(((step + 0.5) * motion.times.length) / POSES_PER_CLIP)));
  }
  return fitCapsules(nodes, points, poses).map(({ node, radius, ...ends }) => {
    const [offset, to] = [ends.from, ends.to].map((end) => onOwnAxes(nodes[node], end)).sort((a, b) => a[1] - b[1]);
    return { bone: nodes[node].name, offset, to, radius: Math.max(0.001, Number(radius.toFixed(3))) };
  });
}

/** A bone's node keeps the source's axes. An object's has Y up. */
function onOwnAxes({ kind, rest }: RigNode, point: Vector3): Vector3 {
  const [x, y, z] = transformPoint(inverse(affine(rest)), 0, ...point);
  return (kind === "bone" ? [x, y, z] : [x, -z, y]).map((metres) => Number(metres.toFixed(3)) + 0) as Vector3;
}
