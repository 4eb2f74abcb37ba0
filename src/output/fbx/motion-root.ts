/**
 * The joint above the skeleton that carries extracted root motion. Unreal takes all of the root's movement for travel,
 * and holds the root at rest. So the skeleton's own root will not do: it may sway, be the hips, or lie off the origin.
 */

import type { FbxNode } from "../../blender/fbx-job.js";
import type { RootMotionData } from "../../format/character-data.js";
import { affine, transformPoint } from "../../math/affine.js";
import { freeName } from "../../passes/make-skeleton.js";
import type { EngineSpace } from "./engine-space.js";

export type Travel = RootMotionData["keys"][number];

export const NO_TRAVEL: Travel = [0, 0, 0, 0];

/** It rests on the origin, with the engine's own axes. */
export function motionRoot(joints: readonly { name: string }[]): FbxNode {
  const name = freeName("RootMotion", new Set(joints.map((joint) => joint.name)));
  return { name, parent: -1, isJoint: true, bind: [...affine()], mesh: null };
}

/** The joint's translation, angles and scale. It only turns about the up axis, so the yaw is one of its angles. */
export function motionRootTransform([x, y, z, yaw]: Travel, { turn, unitsPerMetre }: EngineSpace): number[] {
  const position = transformPoint(turn, 0, x, y, z).map((metres) => metres * unitsPerMetre);
  return [...position, ...transformPoint(turn, 0, 0, yaw, 0), 1, 1, 1];
}
