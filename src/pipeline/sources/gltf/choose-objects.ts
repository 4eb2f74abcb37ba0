/** Picks the nodes, apart from bones, that go into the game. */

import { ancestorsOf } from "../../../clip/rig.js";
import { type Diagnostic, note, warning } from "../../../diagnostics/diagnostic.js";
import { list, quoted } from "../../../diagnostics/wording.js";
import { matchesAny } from "../../../spec/wildcards.js";
import { BOX_NAME } from "../common/box-names.js";
import type { Chooser } from "../common/source-request.js";
import { isInCostume } from "../common/wardrobe-rules.js";
import type { Armature } from "./find-armature.js";
import { withAncestors, withDescendants } from "./node-tree.js";
import type { GltfFile } from "./open-gltf.js";
import { uniqueNames } from "./unique-names.js";

export interface GltfObject {
  /** It is the node's name, unless the node is a bone or the armature as well as a mesh. */
  name: string;
  node: number;
  mesh?: number;
  skin?: number;
}

/** The meshes that show, and the empties that are sockets or boxes, or that hold a mesh. */
export function chooseObjects(
  chooser: Chooser,
  file: GltfFile,
  own: Armature,
  others: readonly Armature[],
): GltfObject[] {
  const { outline } = file;
  const { nodes, order } = outline;
  const { include, exclude } = chooser.settings.export.objects;
  const [bones, foreignBones] = [new Set(own.bones), new Set(others.flatMap((other) => other.bones))];
  const isInRig = (node: number): boolean => bones.has(node) || node === own.node;
  const onBones = withDescendants(outline, (node) => bones.has(node));
  const under = withDescendants(outline, (node) => node === own.node || own.node < 0);
  const foreign = withDescendants(outline, (node) => foreignBones.has(node));
  const helpers = new Set(outline.helpers.map(({ node }) => node));

  const candidates = order.filter((node) => {
    const { mesh, skin, inScene } = nodes[node];
    const canFollow = skin === undefined || own.skins.includes(skin);
    return canFollow && (inScene || onBones.has(node)) && !helpers.has(node) && (mesh !== undefined || !isInRig(node));
  });
  const attached = candidates.filter(
    (node) => nodes[node].skin !== undefined || (under.has(node) && !foreign.has(node)),
  );
  const isWorn = (node: number): boolean =>
    isInCostume(chooser.settings, { name: nodes[node].name, collections: collectionsOf(outline, node) });
  const meshes = new Set(
    attached.filter((node) => nodes[node].mesh !== undefined && (!nodes[node].isHidden || isWorn(node))),
  );
  const holders = withAncestors(
    outline,
    [...meshes].filter((node) => nodes[node].skin === undefined),
  );
  const isWantedEmpty = (node: number): boolean =>
    nodes[node].mesh === undefined &&
    (holders.has(node) || (!nodes[node].isCameraOrLight && (onBones.has(node) || BOX_NAME.test(nodes[node].name))));
  const wanted = new Set(attached.filter((node) => meshes.has(node) || isWantedEmpty(node)));

  const all = nodes.map(({ name }) => name);
  const meshNames = uniqueNames([...all, ...all.map((name) => `${name}_mesh`)]).slice(all.length);
  const nameOf = (node: number): string => (isInRig(node) ? meshNames[node] : all[node]);
  const isExcluded = (node: number): boolean => matchesAny(nameOf(node), exclude);
  const chosen = new Set(
    candidates.filter((node) => (wanted.has(node) || matchesAny(nameOf(node), include)) && !isExcluded(node)),
  );
  const leftOut = order.filter((node) => nodes[node].inScene && !chosen.has(node) && !isExcluded(node));
  chooser.findings.push(...leftOutFindings(file, leftOut));
  return [...chosen].map((node) => ({ name: nameOf(node), node, mesh: nodes[node].mesh, skin: nodes[node].skin }));
}

/** glTF has no collections, so the nodes above a mesh stand for them. */
export function collectionsOf({ nodes }: GltfFile["outline"], node: number): string[] {
  return ancestorsOf(nodes, node).map((above) => nodes[above].name);
}

function* leftOutFindings({ outline, name: file }: GltfFile, leftOut: readonly number[]): Iterable<Diagnostic> {
  const nodes = leftOut.map((node) => outline.nodes[node]);
  const named = (each: typeof nodes): string => list(quoted(each.map(({ name }) => name)));
  const meshes = nodes.filter(({ mesh }) => mesh !== undefined);
  if (meshes.length > 0) {
    const message = `These meshes are hidden, or are not on the character's armature, and are left out: ${named(meshes)}.`;
    const fix = "Parent them to a bone, or list them under export.objects.include or export.objects.exclude.";
    yield warning("object-left-out", message, fix, { file });
  }
  const aimed = nodes.filter(({ isCameraOrLight }) => isCameraOrLight);
  if (aimed.length > 0) {
    const fix = "To keep the place of one as a node, list it under export.objects.include.";
    yield note("object-left-out", `Cameras and lights are left out: ${named(aimed)}.`, fix, { file });
  }
}
