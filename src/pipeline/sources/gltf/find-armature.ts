/** glTF has no armatures. This finds the nodes that are the character's bones, and the node that they hang from. */

import { ancestorsOf } from "../../../clip/rig.js";
import { note } from "../../../diagnostics/diagnostic.js";
import { failure } from "../../../diagnostics/failure.js";
import { count, list, quoted, suggest } from "../../../diagnostics/wording.js";
import { nameKey } from "../../../spec/name-key.js";
import { BOX_NAME } from "../common/box-names.js";
import { narrowed } from "../common/narrowed.js";
import type { Chooser } from "../common/source-request.js";
import { withAncestors, withDescendants } from "./node-tree.js";
import type { GltfFile } from "./open-gltf.js";
import type { Outline } from "./outline.js";
import { uniqueNames } from "./unique-names.js";

export interface Armature {
  name: string;
  /** -1 if the bones have no ancestor in common. */
  node: number;
  /** Parents come first. */
  bones: number[];
  skins: number[];
}

// An armature with this many times the bones of any other is the character, and the rest are props.
const DOMINANT = 3;

/** Returns the character's armature, and the file's others. `named` is the one that a setting asks for. */
export function findArmature(chooser: Chooser, file: GltfFile, named?: string): { own: Armature; others: Armature[] } {
  const { outline } = file;
  const limit = chooser.project.limits.bones;
  const refuse = (message: string) =>
    failure("content", "limit", `${message}, and the limit is ${limit}.`, "Remove bones, or raise limits.bones.", {
      file: file.name,
    });
  const depth = depthOf(outline);
  // A line of bones may hang from an armature and end in a mesh.
  if (depth > limit * 2) throw refuse(`Its nodes are nested ${depth} deep`);

  const all = outline.skins.length > 0 ? skinnedArmatures(outline) : [nodesAsBones(file, named)];
  const own = choose(chooser, file, all, named);
  if (own.bones.length > limit) throw refuse(`"${own.name}" has ${count(own.bones.length, "bone")}`);
  if (own.bones.length === 0)
    throw failure(
      "content",
      "no-armature",
      "The file has no node that could be a bone.",
      "Export it with its skeleton.",
      { file: file.name },
    );
  return { own, others: all.filter((armature) => armature !== own) };
}

function depthOf({ nodes, order }: Outline): number {
  const depths = new Map<number, number>();
  for (const node of order) depths.set(node, (depths.get(nodes[node].parent) ?? 0) + 1);
  return [...depths.values()].reduce((most, depth) => Math.max(most, depth), 0);
}

/** Skins belong to one armature if their joints hang from the same joint, or from the same node. */
function skinnedArmatures(outline: Outline): Armature[] {
  const { nodes, order, skins } = outline;
  const joints = new Set(skins.flatMap((skin) => skin.joints));
  const topOf = new Map<number, number>();
  for (const node of order) {
    const top = topOf.get(nodes[node].parent) ?? (joints.has(node) ? node : undefined);
    if (top !== undefined) topOf.set(node, top);
  }
  let groups: { node: number; tops: number[]; skins: number[] }[] = [];
  for (const [index, skin] of skins.entries()) {
    const own = [...new Set(skin.joints.map((joint) => topOf.get(joint) ?? joint))];
    const above = commonAncestor(outline, own);
    const joined = groups.filter(({ node, tops }) => node === above || tops.some((top) => own.includes(top)));
    const tops = [...new Set([...joined.flatMap((group) => group.tops), ...own])];
    const merged = {
      node: commonAncestor(outline, tops),
      tops,
      skins: [...joined.flatMap((group) => group.skins), index],
    };
    groups = [...groups.filter((group) => !joined.includes(group)), merged];
  }
  return groups.map(({ node, skins: own }) => {
    const [lines, above] = [own.flatMap((skin) => skins[skin].joints), [node]].map((each) =>
      withAncestors(outline, each),
    );
    const name = nodes[node]?.name ?? freeName(outline, skins[own[0]].name || "Armature");
    return { name, node, bones: order.filter((each) => lines.has(each) && !above.has(each)), skins: own };
  });
}

function commonAncestor({ nodes }: Outline, tops: readonly number[]): number {
  const lines = tops.map((top) => ancestorsOf(nodes, top));
  return lines.reduce((common, line) => common.filter((node) => line.includes(node)))[0] ?? -1;
}

/** With no skin, every node is a bone, apart from the meshes, boxes, cameras and lights at the ends of the tree. */
function nodesAsBones({ outline }: GltfFile, named?: string): Armature {
  const { nodes, order } = outline;
  const node = nodes.findIndex(({ name }) => name === named);
  const inside = withDescendants(outline, (each) => nodes[each].parent === node && nodes[each].inScene);
  const parents = new Set(nodes.map(({ parent }) => parent));
  const parts = order.filter((each) => inside.has(each) && !nodes[each].isCameraOrLight);
  const aiming = withAncestors(
    outline,
    order.filter((each) => nodes[each].isCameraOrLight),
  );
  const holding = withAncestors(
    outline,
    parts.filter((each) => !aiming.has(each)),
  );
  const bones = narrowed(
    parts.filter((each) => holding.has(each)),
    (each) => parents.has(each) || (nodes[each].mesh === undefined && !BOX_NAME.test(nodes[each].name)),
  );
  return { name: nodes[node]?.name ?? freeName(outline, "Armature"), node, bones, skins: [] };
}

function freeName({ nodes }: Outline, wanted: string): string {
  return uniqueNames([...nodes.map(({ name }) => name), wanted])[nodes.length];
}

function choose(chooser: Chooser, { outline, name: file }: GltfFile, all: Armature[], named?: string): Armature {
  if (named !== undefined) {
    const found =
      all.find(({ name }) => name === named) ??
      all.find(({ skins }) => skins.some((skin) => outline.skins[skin].name === named));
    if (found) return found;
    const fix = suggest(
      named,
      all.map(({ name }) => name),
    );
    throw failure("content", "unknown-name", `The file has no armature "${named}".`, fix, { file });
  }
  const id = nameKey(chooser.character.id, {});
  let choices = narrowed(all, ({ bones }) => outline.nodes[bones[0]]?.inScene);
  choices = narrowed(choices, ({ skins }) => outline.nodes.some(({ skin = -1 }) => skins.includes(skin)));
  choices = narrowed(choices, ({ name }) => nameKey(name, {}).includes(id));
  choices = narrowed(choices, ({ name }) => nameKey(name, {}) === id);
  const [largest, next] = choices.toSorted((a, b) => b.bones.length - a.bones.length);
  if (!next) return largest;
  if (largest.bones.length < next.bones.length * DOMINANT) {
    const message = `The character's armature could be ${list(quoted(choices.map(({ name }) => name)), 10, "or")}.`;
    const fix = "Set export.armature in character.yaml, or list the file under sources with its armature.";
    throw failure("content", "ambiguous-armature", message, fix, { file });
  }
  const message = `"${largest.name}" was taken for the character, because it has by far the most bones.`;
  chooser.findings.push(note("armature-chosen", message, "Set export.armature to choose another.", { file }));
  return largest;
}
