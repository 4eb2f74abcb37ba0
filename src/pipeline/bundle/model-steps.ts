import type { ExportedMesh, ExportedModel, ModelOptions } from "../../blender/jobs.js";
import { digestOf } from "../../cache/digest.js";
import type { Step } from "../../cache/step-cache.js";
import type { Entry } from "../../cache/store.js";
import { Doubt, type Skinning, type SourceMesh } from "../../clip/mesh.js";
import type { Rig } from "../../clip/rig.js";
import type { Skeleton } from "../../clip/skeleton.js";
import { alignTo4 } from "../../format/glb.js";
import { bytesOf, encoderFor, type Profile } from "../../gltf/packers.js";
import type { WrittenModel } from "../../gltf/write-model.js";
import { affine, longestAxis } from "../../math/affine.js";
import { measureReach } from "../../passes/measure-reach.js";
import { skinMesh } from "../../passes/skin-mesh.js";
import type { Plan } from "../plan/plan.js";
import { type Context, runJob } from "../sources/blend/context.js";
import { skinHazards } from "../sources/blend/hazards.js";
import { LINKED_FILES, withLinkedFiles } from "../sources/blend/linked-files.js";
import { reportLink } from "../sources/blend/links.js";

/** The rig with its reach and morphs, and what is doubtful about each mesh. */
export interface Binding {
  rig: Rig;
  meshes: (Pick<ExportedMesh, "id" | "lostMorphs" | "unrepeatable"> & {
    name: string;
    hazards: string[];
    doubts: Record<keyof typeof Doubt, number>;
  })[];
}

export interface BoundMesh {
  mesh: SourceMesh;
  skinning?: Skinning;
}

/** The model's way from Blender to a .glb: exported, bound to the rig, then written on the skeleton. */
export class ModelSteps {
  static async create(context: Context, plan: Plan): Promise<ModelSteps> {
    return new ModelSteps(context, plan, await exportStep(context, plan));
  }

  /** All that the binding depends on beside the exported model. */
  readonly rigDigest: string;
  #bound?: BoundMesh[];

  private constructor(
    private readonly context: Context,
    private readonly plan: Plan,
    readonly exported: Step<ExportedModel>,
  ) {
    const morphs = plan.sources.model.inspection.objects.map(({ id, name, morphs }) => [id, name, morphs]);
    this.rigDigest = digestOf([plan.rig, morphs, context.settings.export.weightsPerVertex]);
  }

  async binding(): Promise<Entry<Binding>> {
    const { steps } = this.context;
    return steps.run({
      kind: "skin weights",
      inputs: { "the model": await steps.digest(this.exported), "the rig": this.rigDigest },
      make: async () => ({ meta: this.#bind(await steps.run(this.exported)) }),
    });
  }

  async meshes(): Promise<BoundMesh[]> {
    return this.#bound ?? this.#boundMeshes(await this.context.steps.run(this.exported));
  }

  async written(rig: Rig, skeleton: Skeleton, profile: Profile): Promise<WrittenModel & { digest: string }> {
    const { steps, settings, character } = this.context;
    const options = {
      name: character.id,
      toleranceMetres: settings.toleranceMetres,
      keepCustomAttributes: settings.export.exporter.export_attributes === true,
    };
    const { meta, payload, digest } = await steps.run({
      kind: "packed model",
      inputs: {
        "the model": await steps.digest(this.exported),
        "the rig": this.rigDigest,
        "the skeleton": skeleton,
        settings: [options, profile],
      },
      make: async () => {
        const entry = await steps.run(this.exported);
        // glTF-Transform is slow to load, and most builds do not touch the model.
        const { writeModel } = await import("../../gltf/write-model.js");
        const encoder = await encoderFor(profile);
        const exported = entry.payload.slice(0, entry.meta.glbBytes);
        const { glb, meshes, morphNodes } = await writeModel({
          ...options,
          exported: new Uint8Array(exported),
          meshes: this.#boundMeshes(entry),
          rig,
          skeleton,
          encoder,
        });
        return {
          meta: {
            glbBytes: glb.length,
            morphNodes,
            meshes: meshes.map(({ node, vertices }) => ({ node, count: vertices.length })),
          },
          payload: Buffer.concat([glb, ...meshes.map(({ vertices }) => bytesOf(vertices))]),
        };
      },
    });
    const next = wordReader(payload, meta.glbBytes);
    const meshes = meta.meshes.map(({ node, count }) => ({ node, vertices: next(Uint32Array, count) }));
    return { glb: payload.subarray(0, meta.glbBytes), morphNodes: meta.morphNodes, meshes, digest };
  }

  #boundMeshes({ meta, payload }: Entry<ExportedModel>): BoundMesh[] {
    const { rig, sources } = this.plan;
    const deformers = new Map(Object.entries(rig.deformers));
    const next = wordReader(payload, meta.glbBytes);
    this.#bound ??= meta.meshes.map(({ id, node: exportedNode, vertexCount, weightCount, groups }) => {
      const { node, bake } = rig.placements[id];
      const mesh: SourceMesh = {
        name: sources.model.objects.filter((object) => object.id === id)[0].name,
        exportedNode,
        node,
        bake: affine(bake),
        positions: next(Float32Array, vertexCount * 3),
        weightCounts: next(Uint32Array, vertexCount),
        groups: next(Uint32Array, weightCount),
        weights: next(Float32Array, weightCount),
        groupBones: groups.map((group) => deformers.get(group)),
      };
      return { mesh, skinning: node < 0 ? skinMesh(mesh, this.context.settings.export.weightsPerVertex) : undefined };
    });
    return this.#bound;
  }

  #bind(entry: Entry<ExportedModel>): Binding {
    const bound = this.#boundMeshes(entry);
    const reach = measureReach(this.plan.rig.nodes, bound);
    const { objects } = this.plan.sources.model.inspection;
    const morphs = entry.meta.meshes.flatMap(({ id, morphs: kept }, index) =>
      kept.map(({ name, reach: units }) => ({
        object: bound[index].mesh.name,
        name,
        rest: objects.find((object) => object.id === id)?.morphs.find((morph) => morph.name === name)?.value ?? 0,
        reach: Math.ceil(units * longestAxis(bound[index].mesh.bake, 0) * 1000) / 1000,
      })),
    );
    const meshes = entry.meta.meshes.map(({ id, lostMorphs, unrepeatable }, index) => {
      const hazards = skinHazards(entry.meta.meshes[index]).map(({ cause }) => cause);
      const { mesh, skinning } = bound[index];
      const counts = Object.entries(Doubt).map(([name, bit]) => [
        name,
        skinning?.doubts.filter((doubts) => doubts & bit).length ?? 0,
      ]);
      return { id, name: mesh.name, hazards, lostMorphs, unrepeatable, doubts: Object.fromEntries(counts) };
    });
    return {
      rig: { nodes: this.plan.rig.nodes.map((node, index) => ({ ...node, reach: reach[index] })), morphs },
      meshes,
    };
  }
}

async function exportStep(context: Context, { sources }: Plan): Promise<Step<ExportedModel>> {
  const { members, inspection } = sources.model;
  const { modifiers, morphs, materials, textures, tangents, exporter: passedOn } = context.settings.export;
  const exporter: ModelOptions["exporter"] = {
    export_materials: materials ? "EXPORT" : "NONE",
    export_image_format: textures.toUpperCase(),
    export_tangents: tangents,
    ...passedOn,
  };
  const options: ModelOptions = { modifiers, morphs, exporter };

  const { model } = inspection;
  const withTextures = exporter.export_materials !== "NONE" && exporter.export_image_format !== "NONE";
  // No fingerprint reaches an image that nothing uses.
  const withUnused = Boolean(exporter.export_unused_images || exporter.export_unused_textures);
  const linked = [model?.shapingFiles, withTextures && model?.textures, withUnused && model?.unusedImages];
  const { file, located } = await withLinkedFiles(
    context,
    sources.model.file,
    linked.flatMap((files) => files || []),
  );
  for (const each of located) reportLink(context, each, file.name);

  const sure = model && !model.unsure && !withUnused && !context.project.scripts;
  return {
    kind: "model",
    bulky: true,
    inputs: {
      "a mesh or material": [model?.digest, members],
      "the file, with a modifier that cannot be compared,": sure ? null : { ...file.keyInputs, [LINKED_FILES]: null },
      "a texture": file.keyInputs[LINKED_FILES],
      "the export settings": options,
      Blender: file.keyInputs.Blender,
    },
    make: (key) => runJob(context, file, { kind: "model", members, options }, { key }),
  };
}

/** Reads arrays of 4-byte numbers that follow one another in a payload. */
function wordReader(payload: Uint8Array, start: number) {
  let offset = payload.byteOffset + alignTo4(start);
  return <Words>(kind: new (buffer: ArrayBuffer, offset: number, length: number) => Words, length: number): Words => {
    offset += length * 4;
    return new kind(payload.buffer as ArrayBuffer, offset - length * 4, length);
  };
}
