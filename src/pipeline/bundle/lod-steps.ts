/** The steps that make the levels of detail. They read only the artist's model, so no clip can make them run again. */

import { digestOf, sha256 } from "../../cache/digest.js";
import { defineStep } from "../../cache/step.js";
import { Digested, Lazy } from "../../cache/step-inputs.js";
import type { Entry } from "../../cache/store.js";
import { wordReader } from "../../cache/word-reader.js";
import { Doubt, type Surface } from "../../clip/mesh.js";
import { runSliced } from "../../concurrency/slices.js";
import { isTriangles } from "../../format/gltf-json.js";

import { bytesOf } from "../../gltf/packers.js";
import { type Welded, weldForLods } from "../../gltf/weld-for-lods.js";
import { shareOut } from "../../lod/share-out.js";
import { sharedBorders } from "../../lod/shared-borders.js";
import { type Simplified, simplifierReady, simplifyMesh, type WeldedMesh } from "../../lod/simplify-mesh.js";
import { pickRows } from "../../math/pick-rows.js";
import type { BundleInputs } from "./bundle-inputs.js";
import type { StepTools } from "./clip-steps.js";
import type { BoundMesh, BoundModel } from "./model-steps.js";

/** The payload is the corners of each level of each primitive of each mesh. */
export interface StoredLods {
  meshes: {
    name: string;
    triangles: number;
    /** The fewest triangles that it can be simplified to. */
    fewest: number;
    /** For each primitive, how many corners each level has. A primitive of lines or points has no levels. */
    corners: number[][];
  }[];
}

/** The payload is the indices of each size. */
type StoredSizes = { length: number; cost: number }[];

const simplifyStep = defineStep<
  { mesh: Digested<WeldedMesh>; shares: number[] },
  StoredSizes,
  StepTools & { name: string }
>({
  kind: "simplified mesh",
  bulky: true,
  labels: { mesh: "the mesh", shares: "export.lods" },
  async make({ mesh, shares }, { name, longStep, signal }) {
    const sizes = await longStep(`simplifying a mesh: ${name}`, (report) =>
      runSliced(simplifyMesh(mesh.value, shares), { signal, report }),
    );
    return {
      meta: sizes.map(({ indices, cost }) => ({ length: indices.length, cost })),
      payload: Buffer.concat(sizes.map(({ indices }) => bytesOf(indices))),
    };
  },
});

const lodsStep = defineStep<
  { model: Lazy<BoundModel>; surfaces: Lazy<Surface[]>; shares: number[] },
  StoredLods,
  StepTools
>({
  kind: "levels of detail",
  labels: { model: "the model", surfaces: "the model", shares: "export.lods" },
  async make({ model, surfaces, shares }, tools) {
    const [{ meshes }, drawn] = await Promise.all([model.load(), surfaces.load(), simplifierReady()]);
    const welded = meshes.map(({ mesh, skinning }, index) => ({
      ...weldForLods(mesh, skinning, drawn[index]),
      node: mesh.node,
    }));
    const locks = sharedBorders(welded);
    const sizes: Simplified[][] = [];
    for (const [index, bound] of meshes.entries()) {
      const { indices, positions, attributes, seams } = welded[index];
      const mesh = { indices, positions, attributes, seams, locks: locks[index], isSupple: isSupple(bound) };
      sizes.push(await sizesOf(bound.mesh.name, mesh, shares, tools));
    }

    const levels = shares.map((share) => shareOut(sizes, share));
    const corners = drawn.map(({ primitives }, mesh) =>
      primitives.map(({ json }, primitive) =>
        isTriangles(json) ? levels.map((level) => cornersOf(level[mesh], welded[mesh], primitive)) : [],
      ),
    );
    const described = sizes.map((own, mesh) => ({
      name: meshes[mesh].mesh.name,
      triangles: own[0].indices.length / 3,
      fewest: own[own.length - 1].indices.length / 3,
      corners: corners[mesh].map((primitive) => primitive.map(({ length }) => length)),
    }));
    return { meta: { meshes: described }, payload: Buffer.concat(corners.flat(2).map(bytesOf)) };
  },
});

export interface Lods {
  stored: Entry<StoredLods>;
  /** The model's surfaces, whose primitives have their levels. */
  surfaces: Lazy<Surface[]>;
}

export async function lodsOf({ model, look, options }: BundleInputs, tools: StepTools): Promise<Lods> {
  const shapes = { model: await model.byContent(), surfaces: await look.surfaces.byContent() };
  const stored = await tools.cache.run(lodsStep(undefined, { ...shapes, shares: options.export.lods }, tools));
  const parts = { full: shapes.surfaces, lods: new Digested(stored, stored.digest) };
  return { stored, surfaces: Lazy.from(parts, async ({ full, lods }) => withLods(await full.load(), lods.value)) };
}

function withLods(surfaces: readonly Surface[], { meta, payload }: Entry<StoredLods>): Surface[] {
  const next = wordReader(payload, 0);
  return surfaces.map((surface, mesh) => ({
    ...surface,
    primitives: surface.primitives.map((primitive, index) => ({
      ...primitive,
      lods: meta.meshes[mesh].corners[index].map((length) => next(Uint32Array, length)),
    })),
  }));
}

function isSupple({ reshaping, skinning }: BoundMesh): boolean {
  return reshaping !== undefined || (skinning?.doubts.some((doubts) => doubts & Doubt.bendyBone) ?? false);
}

async function sizesOf(name: string, mesh: WeldedMesh, shares: number[], tools: StepTools): Promise<Simplified[]> {
  const digest = digestOf(Object.values(mesh).map((part) => (ArrayBuffer.isView(part) ? sha256(bytesOf(part)) : part)));
  const { meta, payload } = await tools.cache.run(
    simplifyStep(name, { mesh: new Digested(mesh, digest), shares }, { ...tools, name }),
  );
  const next = wordReader(payload, 0);
  return meta.map(({ length, cost }) => ({ indices: next(Uint32Array, length), cost }));
}

/** The simplifier keeps seams, so all three vertices of a triangle are still in one primitive. */
function cornersOf({ indices }: Simplified, { corners, primitives }: Welded, primitive: number): Uint32Array {
  return pickRows(
    corners,
    1,
    indices.filter((vertex) => primitives[vertex] === primitive),
  );
}
