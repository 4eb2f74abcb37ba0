/** The character's meshes and materials. Their keys hold digests in place of the file, so new keys remake neither. */

import { digestOf } from "../../../cache/digest.js";
import type { Step } from "../../../cache/step.js";
import { Lazy } from "../../../cache/step-inputs.js";
import type { ExportSettings } from "../../../config/export-settings.js";
import { type Diagnostic, note, warning } from "../../../diagnostics/diagnostic.js";
import { list, quoted } from "../../../diagnostics/wording.js";
import type { ModelMesh, SourceModel } from "../common/source.js";
import type { SourceReader } from "../common/source-request.js";
import { absentMaterial, swapsOf } from "../common/wardrobe-rules.js";
import { areAlike, skinMatrices } from "./bind-pose.js";
import type { DecodedFile } from "./decoded-file.js";
import { isUnderstood } from "./extensions.js";
import type { GltfCharacter } from "./gltf-character.js";
import type { OutlineMesh } from "./outline.js";
import { type FileMesh, readMesh } from "./read-mesh.js";
import { posedMesh, reachOf, type Swap, surfaceOf, withoutMorphs } from "./rest-mesh.js";

/** One mesh of the character, with all that its shape at rest depends on. */
interface MeshPart {
  name: string;
  index: number;
  outline: OutlineMesh;
  weights: number[];
  /** For each joint of its skin, the bone and the matrix that takes a vertex into the rest pose. */
  skin?: { bones: string[]; matrices: Float64Array[] };
}

export function gltfModel(reader: SourceReader, character: GltfCharacter): SourceModel {
  const { settings, cache } = reader;
  const { file, withMorphs } = character;
  const { tangents: withTangents, textures } = settings.export;
  const parts = meshParts(character);
  const dressed = settings.export.materials ? parts.map(({ outline }) => outline) : [];
  const shown = dressed.flatMap((mesh) => mesh.materials);
  const swaps = swapsIn(reader, file, shown);
  const used = [...shown, ...dressed.flatMap(({ swappedIn }) => swappedIn), ...swaps.map(({ to }) => to)];
  const materials = [...new Set(used)].filter((index) => index >= 0).sort((a, b) => a - b);

  const shapesDigest = digestOf([parts.map(({ index, ...part }) => part), withMorphs]);
  const materialsDigest = digestOf([file.outline.materialsDigest, file.imageDigests, materials, textures]);
  const findings = [...modelFindings(character, parts, settings.export)];
  const step: Step<Diagnostic[]> = {
    kind: "model",
    subject: file.name,
    inputs: { "a mesh": shapesDigest, "a material or a texture": materialsDigest, "what is left out": findings },
    make: async () => ({ meta: findings }),
  };
  const eachMesh = <Value>(convert: (mesh: FileMesh, part: MeshPart, decoded: DecodedFile) => Value) =>
    file.read((decoded) => parts.map((part) => convert(restMesh(decoded, part, withMorphs), part, decoded)));
  return {
    step,
    meshes: Lazy.from(shapesDigest, () => eachMesh(modelMesh)),
    surfaces: Lazy.from([shapesDigest, materials, swaps, withTangents], () =>
      eachMesh((mesh, { index }, { json }) =>
        surfaceOf(mesh, { extras: ownExtras(json.meshes[index].extras), withTangents, materials, swaps }),
      ),
    ),
    materials: Lazy.from(materialsDigest, () =>
      file.read(async (decoded) => (await import("./read-materials.js")).readMaterials(decoded, materials, textures)),
    ),
    findings: Lazy.from(findings, async () => (await cache.run(step)).meta),
  };
}

/** The swaps that settings ask for among the materials that are shown, by their indices in the file. */
function swapsIn(reader: SourceReader, { outline, name }: GltfCharacter["file"], shown: readonly number[]): Swap[] {
  const { materialNames } = outline;
  return swapsOf(reader.settings.palettes).flatMap((swap) => {
    const replaced = [...new Set(shown)].filter((index) => materialNames[index] === swap.from);
    const to = materialNames.indexOf(swap.to);
    if (to < 0 && replaced.length > 0) throw absentMaterial(reader, swap, name, materialNames);
    return replaced.map((from) => ({ palette: swap.palette, from, to }));
  });
}

/** A bundle has one bind pose. A mesh that was bound in another is moved into it, which is exact only at rest. */
export function skinHazardsOf(character: GltfCharacter): Record<string, string[]> {
  const hazards = meshParts(character).map(({ name, outline, skin }) => {
    const isRebound = skin && !areAlike(outline.usedJoints.map((joint) => skin.matrices[joint]));
    return [name, isRebound ? ["a skin that was bound in another pose than the rest of the character"] : []];
  });
  return Object.fromEntries(hazards);
}

function meshParts({ file, objects, rests }: GltfCharacter): MeshPart[] {
  const { nodes, meshes, skins } = file.outline;
  return objects.flatMap(({ name, node, mesh, skin }) => {
    if (mesh === undefined) return [];
    const part = { name, index: mesh, outline: meshes[mesh], weights: nodes[node].weights };
    if (skin === undefined) return part;
    const bones = skins[skin].joints.map((joint) => nodes[joint].name);
    return { ...part, skin: { bones, matrices: skinMatrices(skins[skin], rests) } };
  });
}

function restMesh(file: DecodedFile, { index, weights, skin }: MeshPart, withMorphs: boolean): FileMesh {
  const read = readMesh(file, index);
  const mesh = withMorphs ? read : withoutMorphs(read, weights);
  if (skin) return posedMesh(mesh, skin.matrices);
  return { ...mesh, weightCounts: mesh.weightCounts.fill(0), joints: new Uint32Array(), weights: new Float32Array() };
}

function modelMesh({ positions, weightCounts, joints, weights, morphs }: FileMesh, part: MeshPart): ModelMesh {
  const { name, outline, skin } = part;
  return {
    id: name,
    name,
    positions,
    weightCounts,
    groups: joints,
    weights,
    groupNames: skin?.bones ?? [],
    morphs: morphs.map((morph, at) => ({
      name: outline.morphNames[at],
      rest: part.weights[at],
      reach: reachOf(morph),
    })),
    hasLostKeys: false,
  };
}

/** The bundle writes its own lists of morphs. */
function ownExtras({ targetNames, targetNodes, ...extras }: Record<string, unknown> = {}): object | undefined {
  return Object.keys(extras).length > 0 ? extras : undefined;
}

function* modelFindings(
  { file }: GltfCharacter,
  parts: readonly MeshPart[],
  settings: ExportSettings,
): Iterable<Diagnostic> {
  const place = { file: file.name };
  const unread = file.outline.extensionsUsed.filter((name) => !isUnderstood(name));
  if (unread.length > 0) {
    const fix = "Look at the character in the preview. If it needs that, export it in plain glTF.";
    yield warning("extension-left-out", `What the file holds in ${list(unread)} is left out.`, fix, place);
  }
  const lacking = parts.filter(({ outline }) => settings.tangents && outline.lacksTangents).map(({ name }) => name);
  if (lacking.length > 0) {
    const message = `export.tangents is set, but the file has no tangents for ${list(quoted(lacking))}.`;
    yield note("no-tangents", message, "Export the file with tangents, or let the engine work them out.", place);
  }
}
