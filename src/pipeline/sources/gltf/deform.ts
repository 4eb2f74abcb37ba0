import type { Sliced } from "../../../concurrency/slices.js";
import { bytesOf } from "../../../gltf/packers.js";
import { product } from "../../../math/affine.js";
import type { Deformed, DeformRequest } from "../common/deformed.js";
import { skinMatrices } from "./bind-pose.js";
import type { DecodedFile } from "./decoded-file.js";
import { type GltfCharacter, TO_SOURCE } from "./gltf-character.js";
import { matrixAt } from "./node-tree.js";
import type { Pose } from "./poses.js";
import { readMesh } from "./read-mesh.js";
import { blendedMatrices, morphedPositions, transformPoints } from "./skinning.js";

/** The meshes as a viewer that uses every weight shows them. There is one pose for each frame of the request. */
export function* deform(
  file: DecodedFile,
  character: GltfCharacter,
  request: DeformRequest,
  poses: Iterable<Pose>,
): Sliced<Deformed> {
  const { nodes, skins } = character.file.outline;
  const meshes = request.meshNames.map((wanted) => {
    const [{ node, skin, mesh = -1 }] = character.objects.filter(({ name }) => name === wanted);
    return { node, skin, mesh: readMesh(file, mesh) };
  });
  const arrays: Float32Array[] = [];
  let done = 0;
  for (const { worlds, weights } of poses) {
    for (const { node, skin, mesh } of meshes) {
      const morphed = morphedPositions(mesh, character.withMorphs ? weights[node] : nodes[node].weights);
      arrays.push(
        Float32Array.from(product(TO_SOURCE, matrixAt(worlds, skin === undefined ? node : -1))),
        skin === undefined
          ? morphed
          : transformPoints(morphed, blendedMatrices(mesh, skinMatrices(skins[skin], worlds))),
      );
    }
    yield [++done, request.frames.length];
  }
  const meta = {
    vertexCounts: request.frames.map(() => meshes.map(({ mesh }) => mesh.weightCounts.length)),
    faceChecksums: request.frames.map(() => meshes.map(() => 0)),
    segmentCounts: request.bendyBones.map(() => 0),
  };
  // The copy starts at a multiple of 4, as floats must.
  return { meta, payload: new Uint8Array(Buffer.concat(arrays.map(bytesOf))) };
}
