import type { ExportedMesh, ExportedModel, InspectedObject, ModelOptions } from "../../../blender/jobs.js";
import type { Step } from "../../../cache/step.js";
import type { Entry } from "../../../cache/store.js";
import { wordReader } from "../../../cache/word-reader.js";
import type { Diagnostic } from "../../../diagnostics/diagnostic.js";
import { note, warning } from "../../../diagnostics/diagnostic.js";
import { list, quoted } from "../../../diagnostics/wording.js";
import type { ModelContent, ModelMesh, SourceModel } from "../common/source.js";
import type { BlendReader } from "./blend-reader.js";
import { skinHazards } from "./hazards.js";
import { LINKED_FILES, withLinkedFiles } from "./linked-files.js";
import { reportLink } from "./links.js";
import type { BlendSource } from "./open-sources.js";
import { runJob } from "./run-job.js";

/** Each object's name and its morphs' values at rest, which the export does not have. */
type ObjectNames = Pick<InspectedObject, "id" | "name" | "morphs">[];

const UNREPEATABLE = {
  bevel: [
    "this Blender's Bevel gives UVs that differ in their last digit from run to run",
    "If builds must match byte for byte, apply the modifier, or share one cache between them.",
  ],
  noise: [
    "Blender draws a texture of the type Noise at random each time",
    "Use a texture of the type Clouds, or apply the modifier.",
  ],
};

/** Finds the model's textures now. Blender exports the model later, and only if it is not cached. */
export async function readModel(reader: BlendReader, source: BlendSource): Promise<SourceModel> {
  const step = await exportStep(reader, source);
  const objects: ObjectNames = source.inspection.objects.map(({ id, name, morphs }) => ({ id, name, morphs }));
  return { step, content: reader.cache.lazy(step).map(objects, toContent) };
}

/** The key holds a fingerprint in place of the file, so that a save which only changes keys keeps the model. */
async function exportStep(reader: BlendReader, source: BlendSource): Promise<Step<ExportedModel>> {
  const { members, inspection } = source;
  const { modifiers, morphs, materials, textures, tangents, exporter: passedOn } = reader.settings.export;
  const exporter: ModelOptions["exporter"] = {
    export_materials: materials ? "EXPORT" : "NONE",
    export_image_format: textures.toUpperCase(),
    export_tangents: tangents,
    ...passedOn,
  };
  const options: ModelOptions = { modifiers, morphs, exporter };

  const { model } = inspection;
  const withTextures = exporter.export_materials !== "NONE" && exporter.export_image_format !== "NONE";
  // No fingerprint covers an image that nothing uses.
  const withUnused = Boolean(exporter.export_unused_images || exporter.export_unused_textures);
  const linked = [model?.shapingFiles, withTextures && model?.textures, withUnused && model?.unusedImages];
  const { file, located } = await withLinkedFiles(
    reader,
    source.file,
    linked.flatMap((files) => files || []),
  );
  for (const each of located) reportLink(reader, each, file.name);

  const isSure = model && !model.unsure && !withUnused && !reader.project.scripts;
  return {
    kind: "model",
    bulky: true,
    inputs: {
      "a mesh or material": [model?.digest, members],
      "the file (it has a modifier that cannot be compared)": isSure
        ? null
        : { ...file.keyInputs, [LINKED_FILES]: null },
      "a texture": file.keyInputs[LINKED_FILES],
      "the export settings": options,
      Blender: file.keyInputs.Blender,
    },
    make: (key) => runJob(reader, file, { kind: "model", members, options }, { key }),
  };
}

/** The payload is the .glb, and then four arrays for each mesh. */
function toContent({ meta, payload }: Entry<ExportedModel>, objects: ObjectNames): ModelContent {
  const next = wordReader(payload, meta.glbBytes);
  const findings: Diagnostic[] = [];
  const meshes = meta.meshes.map((mesh): ModelMesh => {
    const [object] = objects.filter(({ id }) => id === mesh.id);
    const restOf = (morph: string): number => object.morphs.find(({ name }) => name === morph)?.value ?? 0;
    findings.push(...meshFindings(object.name, mesh));
    return {
      id: mesh.id,
      name: object.name,
      exportedNode: mesh.node,
      positions: next(Float32Array, mesh.vertexCount * 3),
      weightCounts: next(Uint32Array, mesh.vertexCount),
      groups: next(Uint32Array, mesh.weightCount),
      weights: next(Float32Array, mesh.weightCount),
      groupNames: mesh.groups,
      morphs: mesh.morphs.map(({ name, reach }) => ({ name, rest: restOf(name), reach })),
      skinHazards: skinHazards(mesh),
    };
  });
  return { glb: payload.subarray(0, meta.glbBytes), meshes, findings };
}

function* meshFindings(name: string, { lostMorphs, unrepeatable }: ExportedMesh): Iterable<Diagnostic> {
  if (lostMorphs.length > 0) {
    yield warning(
      "morph-lost",
      `"${name}" lost the shape keys ${list(quoted(lostMorphs))}: they are absolute, or a modifier gives them another number of vertices.`,
      "Make them relative and apply that modifier, or set export.modifiers: false to keep the shape keys instead.",
    );
  }
  for (const { modifier, cause } of unrepeatable) {
    const [why, fix] = UNREPEATABLE[cause];
    yield note("not-repeatable", `Modifier "${modifier}" on "${name}" makes two clean builds differ: ${why}.`, fix);
  }
}
