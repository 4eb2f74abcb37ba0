/**
 * The steps in which Blender reads each part of the model. A key holds the part's own fingerprint in place of the file,
 * so that a save makes again only the parts that it changed.
 */

import type {
  BakeResult,
  ExporterOptions,
  Fingerprint,
  ImageFingerprint,
  LinkedFile,
  LookFacts,
  MaterialsResult,
  MeshFingerprint,
  MeshLayout,
  MeshResult,
  ModelFingerprints,
  ModelOptions,
  Results,
  ShapeKeyResult,
  TextureRecipe,
} from "../../../blender/jobs.js";
import { digestOf } from "../../../cache/digest.js";
import type { Step } from "../../../cache/step.js";
import type { SourceReader } from "../common/source-request.js";
import { LINKED_FILES, withLinkedFiles } from "./linked-files.js";
import { reportLink } from "./links.js";
import type { BlendSource } from "./open-sources.js";
import type { OpenedFile } from "./opened-file.js";
import { PaletteSwaps } from "./palette-swaps.js";
import { runJob } from "./run-job.js";

export interface MeshPart extends MeshFingerprint {
  name: string;
  /** The shape keys that are to become morph targets, with their values at rest. */
  morphs: { name: string; value: number }[];
  /** Stands for the content of the files that shape the mesh. */
  filesKey: unknown;
}

interface ImagePart extends ImageFingerprint {
  filesKey: unknown;
  isFound: boolean;
}

interface LocatedParts {
  meshes: MeshPart[];
  materials: Fingerprint;
  images: ImagePart[];
  /** The model's file with the files that shape meshes, and with the textures too. */
  shaped: OpenedFile;
  textured: OpenedFile;
}

/** What `--explain` calls the input of a step whose fingerprints are unsure. */
export const WHOLE_FILE = "the file (it has a part that cannot be compared)";

export function shapingFilesOf(model: ModelFingerprints | null): LinkedFile[] {
  return model?.meshes.flatMap(({ mesh }) => mesh.shapingFiles) ?? [];
}

export class ModelParts {
  readonly meshes: readonly MeshPart[];
  /** Stands for all that the meshes and their shape keys are made from. */
  readonly shapesDigest: string;
  readonly keepsMorphNormals: boolean;
  readonly swaps: PaletteSwaps;
  readonly #options: ModelOptions;

  /** Finds the files that the model links, and reports those that have moved or are missing. */
  static async locate(reader: SourceReader, source: BlendSource, model: ModelFingerprints): Promise<ModelParts> {
    const { file, inspection } = source;
    const exporter = exporterOptions(reader);
    const withTextures = exporter.export_materials !== "NONE" && exporter.export_image_format !== "NONE";
    const wanted = model.images.filter(({ isUsed }) => (isUsed && withTextures) || writesUnusedImages(exporter));
    const shaped = await withLinkedFiles(reader, file, shapingFilesOf(model));
    const imageFiles = wanted.flatMap(({ content }) => content.shapingFiles);
    const textured = await withLinkedFiles(reader, shaped.file, imageFiles);
    for (const each of [...shaped.located, ...textured.located]) reportLink(reader, each, file.name);

    const meshes = model.meshes.map(async (mesh): Promise<MeshPart> => {
      const [{ name, morphs }] = inspection.objects.filter(({ id }) => id === mesh.object);
      const own = await withLinkedFiles(reader, file, mesh.mesh.shapingFiles);
      const filesKey = own.file.keyInputs[LINKED_FILES];
      return { ...mesh, name, morphs: reader.settings.export.morphs ? morphs : [], filesKey };
    });
    const images = wanted.map(async (image): Promise<ImagePart> => {
      const own = await withLinkedFiles(reader, file, image.content.shapingFiles);
      const isFound = own.located.filter(({ found }) => found).length === image.content.shapingFiles.length;
      return { ...image, filesKey: own.file.keyInputs[LINKED_FILES], isFound };
    });
    return new ModelParts(reader, source, exporter, {
      meshes: await Promise.all(meshes),
      materials: model.materials,
      images: await Promise.all(images),
      shaped: shaped.file,
      textured: textured.file,
    });
  }

  private constructor(
    private readonly reader: SourceReader,
    private readonly source: BlendSource,
    private readonly exporter: ExporterOptions,
    private readonly located: LocatedParts,
  ) {
    const { modifiers, morphs } = reader.settings.export;
    this.#options = { modifiers, morphs };
    this.meshes = located.meshes;
    this.swaps = new PaletteSwaps(reader, source.file);
    this.shapesDigest = digestOf(this.meshes.map((part) => [part, this.mesh(part).inputs]));
    this.keepsMorphNormals = exporter.export_morph_normal !== false;
  }

  /** The inputs of all the parts together, by the labels that `--explain` shows. */
  get inputs(): Step<unknown>["inputs"] {
    const { meshes, materials, images } = this.located;
    return {
      "a mesh or material": [meshes.map(({ filesKey, ...own }) => own), materials.digest, this.source.members],
      "a file that shapes a mesh": meshes.flatMap(({ filesKey, object }) => (filesKey ? [[object, filesKey]] : [])),
      [WHOLE_FILE]: this.#wholeFileUnlessSure(materials, ...meshes.map(({ mesh }) => mesh)) ?? this.#forUnusedImages,
      "a texture": images,
      "a palette": this.swaps.all,
      "the export settings": [this.#options, this.exporter],
      Blender: this.source.file.keyInputs.Blender,
    };
  }

  byId(id: string): MeshPart {
    return this.meshes.filter(({ object }) => object === id)[0];
  }

  mesh(part: MeshPart): Step<MeshResult> {
    const { exporter } = this;
    const extras = {
      withTangents: Boolean(exporter.export_tangents),
      withLooseParts: Boolean(exporter.use_mesh_edges || exporter.use_mesh_vertices),
    };
    const job = { kind: "mesh" as const, ...this.#objectOf(part), ...extras };
    return {
      kind: "mesh",
      subject: part.name,
      bulky: true,
      inputs: { ...this.#meshInputs(part), "the export settings": [this.#options, extras] },
      make: (key) => runJob(this.reader, this.located.shaped, job, { key }),
    };
  }

  shapeKey(part: MeshPart, name: string): Step<ShapeKeyResult> {
    const job = { kind: "shapeKey" as const, ...this.#objectOf(part), name };
    return {
      kind: "shape key",
      subject: `${part.name}: ${name}`,
      bulky: true,
      inputs: { ...this.#meshInputs(part), "its shape": [name, part.shapeKeys.find((key) => key.name === name)] },
      make: (key) => runJob(this.reader, this.located.shaped, job, { key }),
    };
  }

  /** The export sees the content of an image only if it has to, or if the image is one of `neededImages`. */
  materials(meshes: MeshLayout[], neededImages: readonly string[]): Step<MaterialsResult> {
    const { exporter } = this;
    const { materials, images, textured } = this.located;
    // An add-on's hook may change a texture, and which images are unused is known only once the others are encoded.
    const defersTextures = !materials.unsure && !writesUnusedImages(exporter);
    const unread = images.filter(
      ({ id, canGoUnread, isFound }) => defersTextures && canGoUnread && isFound && !neededImages.includes(id),
    );
    const request = { meshes, exporter, defersTextures, unreadImages: unread.map(({ id }) => id) };
    const job = { kind: "materials" as const, members: this.source.members, ...request };
    return {
      kind: neededImages.length > 0 ? "materials with their images" : "materials",
      bulky: true,
      inputs: {
        "a material": materials.digest,
        "a mesh's materials or layers": meshes,
        "a texture": [request.unreadImages, images.filter((image) => !unread.includes(image))],
        [WHOLE_FILE]: this.#wholeFileUnlessSure(materials) ?? this.#forUnusedImages,
        "the export settings": exporter,
        Blender: textured.keyInputs.Blender,
      },
      make: (key) => runJob(this.reader, textured, job, { key }),
    };
  }

  texture(recipe: TextureRecipe): Step<Results["texture"]> {
    const { images, textured } = this.located;
    const own = images.filter(({ id }) => recipe.fills.some(({ image }) => image === id));
    return {
      kind: "texture",
      subject: own.map(({ id }) => id).join(" and "),
      bulky: true,
      inputs: {
        "its image": own,
        "its channels or format": recipe,
        [WHOLE_FILE]: this.#wholeFileUnlessSure(...own.map(({ content }) => content)),
        Blender: textured.keyInputs.Blender,
      },
      make: (key) => runJob(this.reader, textured, { kind: "texture", recipe }, { key }),
    };
  }

  /** `objects` are the ids of the meshes that show the material. */
  bake({ material, name, bake }: LookFacts, objects: string[]): Step<BakeResult> {
    const { images, materials, textured } = this.located;
    const own = images.filter(({ id }) => bake?.images.includes(id));
    const request = { material, objects, format: String(this.exporter.export_image_format) };
    const job = { kind: "bake" as const, members: this.source.members, options: this.#options, ...request };
    return {
      kind: "baked material",
      subject: name,
      bulky: true,
      inputs: {
        "the material": [material, bake?.digest],
        "its image": own,
        "a mesh that shows it": objects.map((id) => this.#meshInputs(this.byId(id))),
        [WHOLE_FILE]: this.#wholeFileUnlessSure(materials, ...own.map(({ content }) => content)),
        "the export settings": request.format,
        Blender: textured.keyInputs.Blender,
      },
      make: (key) => runJob(this.reader, textured, job, { key }),
    };
  }

  #objectOf({ object }: MeshPart) {
    return { members: this.source.members, options: this.#options, object };
  }

  #meshInputs({ object, mesh, filesKey }: MeshPart): Step<unknown>["inputs"] {
    // With no morph targets, shape keys are mixed into the meshes, and one mesh can be shaped by another.
    const mixed = this.#options.morphs
      ? []
      : this.meshes.map(({ shapeKeys, shapeKeyValues }) => [shapeKeys, shapeKeyValues]);
    return {
      "the mesh": [object, mesh.digest, this.source.members],
      "a shape key": mixed,
      "a file that shapes the mesh": filesKey,
      [WHOLE_FILE]: this.#wholeFileUnlessSure(mesh),
      "the export settings": this.#options,
      Blender: this.source.file.keyInputs.Blender,
    };
  }

  /** No fingerprint covers the packed data of an image that nothing uses. */
  get #forUnusedImages(): unknown {
    return writesUnusedImages(this.exporter) ? this.source.file.keyInputs : null;
  }

  #wholeFileUnlessSure(...fingerprints: Fingerprint[]): unknown {
    const isSure = !fingerprints.some(({ unsure }) => unsure) && !this.reader.project.scripts;
    return isSure ? null : this.source.file.keyInputs;
  }
}

function exporterOptions({ settings }: SourceReader): ExporterOptions {
  const { materials, textures, tangents, exporter } = settings.export;
  return {
    export_materials: materials ? "EXPORT" : "NONE",
    // The other formats are made later, from the images as they are.
    export_image_format: textures === "jpeg" || textures === "none" ? textures.toUpperCase() : "AUTO",
    export_tangents: tangents,
    ...exporter,
  };
}

function writesUnusedImages(exporter: ExporterOptions): boolean {
  return Boolean(exporter.export_unused_images || exporter.export_unused_textures);
}
