import { type Body, type BodyPart, recogniseBody } from "../../clip/body-parts.js";
import { ancestorsOf, hasBones, type RigNode } from "../../clip/rig.js";
import type { ClipSettings } from "../../config/character-schema.js";
import { type Diagnostic, warning } from "../../diagnostics/diagnostic.js";
import { failure } from "../../diagnostics/failure.js";
import { millimetres } from "../../diagnostics/wording.js";
import type { ContactOptions } from "../../passes/find-contacts.js";
import { worstAsymmetry } from "../../passes/mirror-motion.js";
import type { RootMotionOptions } from "../../passes/take-root-motion.js";
import { BOX_NAME } from "../sources/common/box-names.js";
import { narrowed } from "../sources/common/narrowed.js";
import type { PlannedClip } from "./planned-clip.js";

/** The options of the passes that a clip's settings ask for. */
export interface Baking {
  rootMotion?: RootMotionOptions;
  contacts?: ContactOptions;
}

const LEAST_ASYMMETRY_METRES = 0.001;

export function bakingOf(
  { name, settings, loop }: PlannedClip,
  nodes: readonly RigNode[],
  body: Body,
  fps: number,
): Baking {
  const part = (wanted: BodyPart, key: string): number => bodyNode(body, nodes, wanted, `clips.${name}.${key}`);
  const timing = { fps, leadIn: loop?.leadIn };
  const baking: Baking = {};
  const modes = rootModes(settings);
  if (modes) {
    const fromHips = typeof settings.rootMotion === "object" && settings.rootMotion.from === "hips";
    baking.rootMotion = { node: fromHips ? part("hips", "rootMotion") : rootBone(nodes), modes, ...timing };
  }
  if (settings.footsteps)
    baking.contacts = { left: part("leftFoot", "footsteps"), right: part("rightFoot", "footsteps"), ...timing };
  return baking;
}

/** Whether settings make the clip's poses in the bundle differ from the poses that Blender shows. */
export function isAltered({ from, reference, settings }: PlannedClip): boolean {
  return from !== undefined || reference !== undefined || rootModes(settings) !== undefined;
}

/** Finds the node of a body part that a setting needs. Throws if no bone is recognised as that part. */
export function bodyNode(body: Body, nodes: readonly RigNode[], part: BodyPart, setting: string): number {
  const bone = recogniseBody(nodes, body)[part];
  const node = nodes.findIndex(({ kind, name }) => kind === "bone" && name === bone);
  if (node >= 0) return node;
  const message = `${setting} needs the ${part}, but no bone was recognised as that.`;
  throw failure("content", "unknown-body-part", message, `Set body.${part} in character.yaml.`);
}

export function asymmetryFindings(
  nodes: readonly RigNode[],
  clips: readonly PlannedClip[],
  toleranceMetres: number,
): Diagnostic[] {
  const worst = clips.some(({ mirrorings }) => mirrorings > 0) ? worstAsymmetry(nodes) : undefined;
  if (!worst || worst.metres <= Math.max(LEAST_ASYMMETRY_METRES, toleranceMetres)) return [];
  const { bone, twin, metres } = worst;
  const message = `At rest, ${bone} is ${millimetres(metres)} from the mirror image of ${twin}, so mirrored clips are not exact.`;
  const fix = "In Edit Mode, use Armature > Symmetrize. The character must face along Y.";
  return [warning("asymmetric-rig", message, fix, { bone })];
}

/** Undefined if the mode of every axis is "keep". */
function rootModes({ rootMotion = "keep" }: ClipSettings): RootMotionOptions["modes"] | undefined {
  const { x, y, z, yaw } =
    typeof rootMotion === "object" ? rootMotion : { x: rootMotion, y: undefined, z: rootMotion, yaw: rootMotion };
  const unnamed = (x ?? y ?? z ?? yaw) ? "keep" : "extract";
  const modes: RootMotionOptions["modes"] = [x ?? unnamed, y ?? "keep", z ?? unnamed, yaw ?? unnamed];
  return modes.every((mode) => mode === "keep") ? undefined : modes;
}

/** Even if the armature object is the root node, animators move the bone under it, so that bone is preferred. */
function rootBone(nodes: readonly RigNode[]): number {
  if (nodes[0].kind === "bone") return 0;
  if (!hasBones(nodes)) return topMover(nodes);
  const tops = [...nodes.keys()].filter((node) => nodes[node].kind === "bone" && nodes[node].parent === 0);
  return tops.length === 1 ? tops[0] : (tops.find((node) => /^root$/i.test(nodes[node].name)) ?? 0);
}

/** In a prop, the moving object that carries the most others. */
function topMover(nodes: readonly RigNode[]): number {
  const lines = nodes.map((_, node) => ancestorsOf(nodes, node));
  const carried = (node: number): number => lines.filter((line) => line.includes(node)).length;
  const movers = [...nodes.keys()].filter((node) => nodes[node].kind === "object" && nodes[node].sampled);
  const shown = narrowed(movers, (node) => !BOX_NAME.test(nodes[node].name));
  return shown.sort((a, b) => carried(b) - carried(a))[0] ?? 0;
}
