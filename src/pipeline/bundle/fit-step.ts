/** The step that fits weights and correctives to all of a character's clips, and the form in which it is cached. */

import { defineStep } from "../../cache/step.js";
import type { Content, Entry } from "../../cache/store.js";
import { wordReader } from "../../cache/word-reader.js";
import type { Skinning } from "../../clip/mesh.js";
import { runSliced } from "../../concurrency/slices.js";
import { bytesOf } from "../../gltf/packers.js";
import { sum } from "../../math/sum.js";
import type { FitOptions, MeshFit } from "../../skin/fit-skin.js";
import type { WeightedCorrective } from "../../skin/patch.js";
import { type MorphCounts, morphArrays } from "../sources/common/morph-arrays.js";
import type { StepTools } from "./clip-steps.js";
import { describeDistance, type InOneClip, type SkinDistance } from "./skin-distance.js";
import { type ClipRows, type SkinClip, type SkinSubject, SUBJECT_LABELS, walkClip } from "./skin-poses.js";

export interface FitClip extends SkinClip {
  rows: ClipRows;
}

export interface FitInputs extends SkinSubject {
  clips: FitClip[];
  options: Pick<FitOptions, "toleranceMetres" | "maxCorrectives">;
}

/** `clip` is an index into the clips. The place is known only if the distance is past the tolerance. */
type FitDistance = InOneClip<SkinDistance> & { clip: number };

export interface StoredFit {
  rows: number;
  meshes: {
    worst: FitDistance;
    /** How many weights were fitted, over all the vertices. It is 0 if they stay as they were. */
    weightCount: number;
    correctives: (MorphCounts & { node: number; reach: number })[];
  }[];
}

export interface FittedMesh {
  worst: FitDistance;
  weights?: Pick<Skinning, "nodes" | "weights">;
  correctives: WeightedCorrective[];
}

export const fitStep = defineStep<FitInputs, StoredFit, StepTools>({
  kind: "fitted skin",
  bulky: true,
  labels: { ...SUBJECT_LABELS, clips: "a clip", options: "a setting" },
  async make({ clips, options: settings, ...subject }, { longStep, signal }) {
    const rowCounts = clips.map((clip) => clip.times.length * (clip.rows.mirrored === undefined ? 1 : 2));
    const options = { ...settings, rows: sum(rowCounts) };
    // Its linear algebra is slow to load, and a plain skin needs none.
    const { fitSkins } = await import("../../skin/fit-skin.js");
    const [meshes, { nodes }] = [await subject.meshes.load(), subject.rig.value];
    const fits = await fitSkins(meshes, {
      ...options,
      nodes,
      run: (doing, work) => longStep(doing, (report) => runSliced(work, { signal, report })),
      walk: (doing, visit, sample = options.rows) =>
        longStep(doing, async (report) => {
          const stride = Math.ceil(options.rows / sample);
          for (const clip of clips) {
            const { rows } = clip;
            // Counting from the end gives every clip a pose, and passes over the first, which is often at rest.
            const wants = (pose: number): boolean => (clip.times.length - 1 - pose) % stride === 0;
            await walkClip(subject, clip, visit, {
              rows,
              wants,
              signal,
              report: (pose) => report(rows.first + pose, options.rows),
            });
          }
        }),
    });
    const describe = ({ worst, skinning }: MeshFit, index: number): FitDistance => {
      const clip = clips.findLast(({ rows }) => rows.first <= worst.row) ?? clips[0];
      const pose = (worst.row - clip.rows.first) % clip.times.length;
      const fitted = { ...meshes[index], ...(skinning && { skinning }) };
      return { ...describeDistance(fitted, nodes, clip, { ...worst, pose }), clip: clips.indexOf(clip) };
    };
    return storeFit(fits, fits.map(describe), options.rows);
  },
});

function storeFit(fits: readonly MeshFit[], distances: readonly FitDistance[], rows: number): Content<StoredFit> {
  const meshes = fits.map(({ skinning, correctives }, index) => ({
    worst: distances[index],
    weightCount: skinning?.weights.length ?? 0,
    correctives: correctives.map(({ node, reach, vertices, normals }) => ({
      node,
      reach,
      vertexCount: vertices.length,
      cornerCount: normals.corners.length,
    })),
  }));
  const arrays = fits.flatMap(({ skinning, correctives }) => [
    ...(skinning ? [Uint32Array.from(skinning.nodes), skinning.weights] : []),
    ...correctives.flatMap(({ vertices, offsets, normals: { ofVertices, corners, ofCorners }, weights }) => [
      vertices,
      offsets,
      ofVertices,
      corners,
      ofCorners,
      weights,
    ]),
  ]);
  return { meta: { rows, meshes }, payload: Buffer.concat(arrays.map(bytesOf)) };
}

export function restoreFit({ meta, payload }: Entry<StoredFit>): FittedMesh[] {
  const next = wordReader(payload, 0);
  return meta.meshes.map(({ worst, weightCount: count, correctives }) => ({
    worst,
    weights:
      count > 0 ? { nodes: Uint16Array.from(next(Uint32Array, count)), weights: next(Float32Array, count) } : undefined,
    correctives: correctives.map(({ node, reach, ...counts }) => ({
      node,
      reach,
      ...morphArrays(next, counts),
      weights: next(Float32Array, meta.rows),
    })),
  }));
}
