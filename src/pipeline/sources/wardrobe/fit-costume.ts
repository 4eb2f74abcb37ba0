/** Finds a place on the model's rig for each mesh of a costume's file, and refuses a skeleton that does not match. */

import { ancestorsOf, hasBones, type RigNode } from "../../../clip/rig.js";
import { warning } from "../../../diagnostics/diagnostic.js";
import { failure } from "../../../diagnostics/failure.js";
import { list, millimetres, quoted } from "../../../diagnostics/wording.js";
import { affine, positionDistance } from "../../../math/affine.js";
import { freeName } from "../../../passes/make-skeleton.js";
import { matchesAny } from "../../../spec/wildcards.js";
import type { CharacterSource, ModelMesh } from "../common/source.js";
import type { SourceReader } from "../common/source-request.js";
import type { CostumeFile } from "./costume-file.js";

export interface FittedCostume extends CostumeFile {
  /** By each mesh's name in its file, its name in the bundle. */
  names: Map<string, string>;
  /** For each node of the file's rig, the model's node that it moves with. */
  leaders: number[];
  /** By a morph's name, the model's mesh whose morph of that name it follows. */
  morphLeaders: Record<string, string>;
}

const SAME_RIG = "Link or append the model's armature into this file, and put the meshes on that.";
/** An export rounds the places of bones, so a tolerance that is less than this does not count. */
const LEAST_TOLERANCE_METRES = 5e-4;

export function fitCostume(reader: SourceReader, model: CharacterSource, file: CostumeFile): FittedCostume {
  const { costume, settings, source, meshes } = file;
  const theirs = source.rig.nodes;
  const twins = theirs.map(({ kind, name }) =>
    model.rig.nodes.findIndex((node) => node.kind === kind && node.name === name),
  );
  refuseOtherSkeleton(reader, model, file, twins);
  const lineOf = (node: number): number[] => [node, ...ancestorsOf(theirs, node)];
  const leaders = theirs.map((_, node) => twins[lineOf(node).find((each) => twins[each] >= 0) ?? -1] ?? 0);

  const moving: string[] = source.rig.properties.flatMap(({ kind, holder }) =>
    kind === "visibility" && meshes.some(({ name }) => name === holder) ? holder : [],
  );
  for (const [node, { kind, name }] of theirs.entries()) {
    if (kind !== "object" || !meshes.some((mesh) => mesh.name === name)) continue;
    const line = lineOf(node);
    const end = line.findIndex((each) => twins[each] >= 0);
    const unmatched = line.slice(0, end < 0 ? undefined : end).map((each) => theirs[each]);
    const holder = unmatched.find((each) => each.kind === "bone");
    if (holder) throw absentHolder(model, file, name, holder.name);
    if (unmatched.some((each) => each.kind === "object" && each.sampled)) moving.push(name);
  }
  const animated = source.rig.properties.filter(
    ({ kind, holder }) => kind === "material" && !model.rig.properties.some((own) => own.holder === holder),
  );
  const lost = new Set([...moving, ...animated.map(({ holder }) => holder)]);
  if (lost.size > 0) {
    const message = `The keys, drivers and constraints of ${list(quoted(lost))} are not played, because a costume's file gives only meshes.`;
    const fix = `Put the costume "${costume}" in the model's file, or link it there as a collection.`;
    reader.findings.push(warning("channel-lost", message, fix, { file: source.files[0].name }));
  }

  const taken = new Set([...model.rig.nodes, ...model.meshes].map(({ name }) => name));
  const all = new Set([...taken, ...meshes.map(({ name }) => name)]);
  const names = new Map(meshes.map(({ name }) => [name, taken.has(name) ? freeName(`${name}_${costume}`, all) : name]));
  // Of several meshes that have a morph, the last is kept, so one that the costume replaces is put last.
  const isReplaced = ({ name }: { name: string }): number => Number(matchesAny(name, settings.replaces ?? []));
  const shapers = model.meshes.toSorted((a, b) => isReplaced(a) - isReplaced(b));
  const morphLeaders = Object.fromEntries(shapers.flatMap(({ name, morphs }) => morphs.map((morph) => [morph, name])));
  return { ...file, names, leaders, morphLeaders };
}

/** A skin depends only on where its joints are, so bones may differ in their axes, as they do between formats. */
function refuseOtherSkeleton(reader: SourceReader, model: CharacterSource, file: CostumeFile, twins: number[]): void {
  const apart = (node: RigNode, at: number): number =>
    positionDistance(affine(node.rest), 0, affine(model.rig.nodes[twins[at]].rest), 0);
  const [worst] = file.source.rig.nodes
    .flatMap((node, at) => (node.kind === "bone" && twins[at] >= 0 ? { bone: node.name, metres: apart(node, at) } : []))
    .sort((a, b) => b.metres - a.metres);
  if (!worst && hasBones(model.rig.nodes)) throw mismatch(file, "it has none of the model's bones", SAME_RIG);
  if (worst?.metres > Math.max(LEAST_TOLERANCE_METRES, reader.settings.toleranceMetres))
    throw mismatch(file, `at rest, its ${worst.bone} is ${millimetres(worst.metres)} from the model's`, SAME_RIG);
}

/** Only a mesh's weights tell which of the file's bones it needs. */
export function refuseForeignWeights(model: CharacterSource, file: CostumeFile, mesh: ModelMesh): void {
  const used = new Set(mesh.groups.filter((_, at) => mesh.weights[at] > 0));
  const absent = [...used]
    .map((group) => mesh.groupNames[group])
    .filter((bone) => Object.hasOwn(file.source.rig.deformers, bone) && !Object.hasOwn(model.rig.deformers, bone));
  if (absent.length === 0) return;
  const fix = `Turn on Deform for those bones in the model's file, if it has them. ${SAME_RIG}`;
  throw mismatch(file, `"${mesh.name}" has weights for ${list(quoted(absent))}, which do not deform the model`, fix);
}

function absentHolder(model: CharacterSource, file: CostumeFile, mesh: string, bone: string): Error {
  const fix = model.boneNames.includes(bone) ? "Add it to export.bones.keep." : SAME_RIG;
  return mismatch(file, `"${mesh}" is on the bone "${bone}", which the game's skeleton does not have`, fix);
}

function mismatch({ costume, source }: CostumeFile, reason: string, fix: string): Error {
  const message = `The skeleton of the costume "${costume}" does not match the model's: ${reason}.`;
  return failure("content", "bad-costume", message, fix, { file: source.files[0].name });
}
