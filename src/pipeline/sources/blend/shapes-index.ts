/** Makes each mesh and shape key that is not cached, and lists them all. The list is small, and holds no arrays. */

import type { MeshResult } from "../../../blender/jobs.js";
import { digestOf } from "../../../cache/digest.js";
import { inOrder } from "../../../concurrency/in-order.js";
import type { Diagnostic } from "../../../diagnostics/diagnostic.js";
import { inParts, type RunPart } from "../common/run-parts.js";
import type { ModelMesh } from "../common/source.js";
import type { SourceTools } from "../common/source-request.js";
import { meshFindings } from "./model-findings.js";
import type { MeshPart, ModelParts } from "./model-parts.js";

export interface ShapesIndex {
  /** The meshes that have faces. */
  meshes: IndexedMesh[];
  /** Stands for what the shape keys of those meshes hold. */
  shapeKeysDigest: string;
  findings: Diagnostic[];
}

export interface IndexedMesh extends Pick<ModelMesh, "id" | "name" | "morphs" | "hasLostKeys"> {
  result: MeshResult;
  digest: string;
}

export async function indexShapes(tools: SourceTools, parts: ModelParts): Promise<ShapesIndex> {
  const total = parts.meshes.reduce((sum, { morphs }) => sum + 1 + morphs.length, 0);
  const all = await inParts(tools, "reading meshes and shape keys", total, (run) =>
    inOrder(parts.meshes.map((part) => indexMesh(run, parts, part))),
  );
  const drawn = all.filter(({ mesh }) => mesh.result.counts.triangles > 0);
  return {
    meshes: drawn.map(({ mesh }) => mesh),
    shapeKeysDigest: digestOf(drawn.map(({ keyDigests }) => keyDigests)),
    findings: all.flatMap((each) => (drawn.includes(each) || each.mesh.result.hasTooManyPieces ? each.findings : [])),
  };
}

async function indexMesh(run: RunPart, parts: ModelParts, part: MeshPart) {
  // The shape keys are asked for at once, so that a second Blender has work while the first reads the mesh.
  const reading = run(parts.mesh(part));
  const shaping = part.morphs.map(async (morph) => ({ ...morph, ...(await run(parts.shapeKey(part, morph.name))) }));
  await inOrder<unknown>([reading, ...shaping]);
  const [{ meta: result, digest }, keys] = [await reading, await Promise.all(shaping)];

  const lost = keys.filter(({ meta }) => meta.isLost).map(({ name }) => name);
  const morphs = keys.flatMap(({ name, value, meta }) => (meta.isLost ? [] : { name, rest: value, reach: meta.reach }));
  return {
    mesh: { id: part.object, name: part.name, morphs, hasLostKeys: lost.length > 0, result, digest },
    keyDigests: keys.map((key) => key.digest),
    findings: [...meshFindings(part.name, result, lost)],
  };
}
