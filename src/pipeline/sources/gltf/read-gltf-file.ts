import type { SourceBox } from "../../../clip/box-shapes.js";
import { BOX_NAME, boxNamed } from "../common/box-names.js";
import type { CharacterSource, ListedMesh } from "../common/source.js";
import type { SourceReader } from "../common/source-request.js";
import { stemOf } from "../discovery/formats.js";
import { allPaths } from "../discovery/source-files.js";
import { collectionsOf } from "./choose-objects.js";
import { findCharacter, type GltfCharacter } from "./gltf-character.js";
import { GltfClips } from "./gltf-clips.js";
import { gltfModel, skinHazardsOf } from "./gltf-model.js";
import { openGltf } from "./open-gltf.js";

/** Reads a character from one .glb or .gltf file. It needs no Blender. */
export async function readGltfFile(reader: SourceReader): Promise<CharacterSource> {
  const { files, settings } = reader;
  const path = files.model ?? allPaths(files)[0];
  const file = await openGltf(reader, path);
  const character = findCharacter(reader, file, files.listed.get(path)?.armature ?? settings.export.armature);
  const { rig, armature } = character;
  const model = gltfModel(reader, character);
  const player = new GltfClips(character, model, reader.signal);
  return {
    rig,
    model,
    clips: player.clips,
    boxes: boxesOf(character),
    meshes: listedMeshes(character),
    palettes: settings.export.materials ? file.outline.palettes : [],
    skinHazards: skinHazardsOf(character),
    reshaping: {},
    files: [player.summary],
    aliases: [stemOf(path), armature.name],
    boneNames: armature.bones.map((node) => file.outline.nodes[node].name),
    review: (built) => [...player.findings(built)],
    play: (motion) => player.play(motion),
  };
}

function listedMeshes({ file: { outline }, objects, withMorphs }: GltfCharacter): ListedMesh[] {
  return objects.flatMap(({ name, node, mesh }) =>
    mesh === undefined
      ? []
      : { name, collections: collectionsOf(outline, node), morphs: withMorphs ? outline.meshes[mesh].morphNames : [] },
  );
}

/** glTF gives an empty no size, so a box is a ball of radius 1 that its node scales. */
function boxesOf({ file, objects, rig }: GltfCharacter): SourceBox[] {
  return objects
    .filter(({ name, mesh }) => mesh === undefined && BOX_NAME.test(name))
    .map(({ name, node }) => {
      const data = (file.outline.nodes[node].extras ?? {}) as SourceBox["data"];
      return { ...boxNamed(name), ...rig.placements[name], size: 1, data };
    });
}
