/** The figures that a budget can limit. */

import { list } from "../../diagnostics/wording.js";
import type { GltfJson } from "../../format/gltf-json.js";
import type { Costumes } from "../../format/wardrobe.js";
import { sum } from "../../math/sum.js";
import { type Look, looksOf } from "./looks.js";
import type { Figure, MeshWeight, TextureWeight, Weights } from "./weights.js";

type Contributors = Figure["contributors"];

// A branch with more of the joints than this, such as the spine's, says too little about where they are.
const LARGEST_BRANCH_SHARE = 0.4;

/** `meshes` and `textures` are in the order of the JSON's meshes and images. */
export function figuresOf(
  json: GltfJson,
  costumes: Costumes | undefined,
  meshes: readonly MeshWeight[],
  textures: readonly TextureWeight[],
): Weights["figures"] {
  const looks = looksOf(json, costumes);
  const ofMeshes = (key: "triangles" | "morphs" | "drawCalls"): Figure =>
    highest(looks, (look) => look.meshes.map((mesh) => ({ name: meshes[mesh].name, amount: meshes[mesh][key] })));
  return {
    triangles: ofMeshes("triangles"),
    joints: jointFigure(json),
    morphs: ofMeshes("morphs"),
    drawCalls: ofMeshes("drawCalls"),
    textureMemory: highest(looks, ({ images }) =>
      images.map((image) => ({ name: textures[image].name, amount: textures[image].memoryBytes })),
    ),
  };
}

function highest(looks: readonly Look[], contributorsIn: (look: Look) => Contributors): Figure {
  const figures = looks
    .map((look) => {
      const contributors = contributorsIn(look);
      return {
        total: sum(contributors.map(({ amount }) => amount)),
        contributors: ranked(contributors),
        look: lookText(look),
      };
    })
    .sort((a, b) => b.total - a.total);
  const [worst] = figures;
  return figures.every(({ total }) => total === worst.total) ? { ...worst, look: undefined } : worst;
}

function lookText({ costume, palette }: Look): string {
  return list(Object.entries({ costume, palette }).flatMap(([kind, name]) => (name ? `the ${kind} "${name}"` : [])));
}

/** The contributors are the skeleton's branches, each named after its first joint. */
function jointFigure({ nodes, skins = [] }: GltfJson): Figure {
  const joints = new Set(skins[0]?.joints);
  const sizes = nodes.map((_, node) => Number(joints.has(node)));
  const childrenOf = (node: number): number[] => nodes[node].children ?? [];
  // The skeleton's root is the first node. A chain can be thousands of joints long, so this does not recurse.
  const parentsFirst = [0];
  for (const node of parentsFirst) parentsFirst.push(...childrenOf(node));
  for (const node of parentsFirst.toReversed()) sizes[node] += sum(childrenOf(node).map((child) => sizes[child]));

  const isTooLarge = (node: number): boolean => sizes[node] > joints.size * LARGEST_BRANCH_SHARE;
  const branches = parentsFirst
    .filter(isTooLarge)
    .flatMap((node) => childrenOf(node).filter((child) => !isTooLarge(child)));
  return {
    total: joints.size,
    contributors: ranked(branches.map((node) => ({ name: nodes[node].name ?? "", amount: sizes[node] }))),
  };
}

function ranked(contributors: Contributors): Contributors {
  return contributors.filter(({ amount }) => amount > 0).sort((a, b) => b.amount - a.amount);
}
