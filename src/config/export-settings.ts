/** The settings under `export`: their schema, their defaults, and how a character's go over the project's. */

import * as z from "zod";
import { joined, withoutUndefined } from "./merging.js";

export const SKINS = ["plain", "exact"] as const;
export type Skin = (typeof SKINS)[number];

const name = z.string().min(1);
const names = z.array(name);

/** Exporter options that Clipwright's own result depends on. */
const RESERVED_EXPORTER_OPTION =
  /^(filepath|collection|will_save_settings|use_(selection|visible|renderable|active_.*)|export_(format|animations|skins|apply|yup|morph|texture_dir|keep_originals|use_gltfpack|gpu_instances|(draco_mesh|meshopt)_compression_enable))$/;

export const exportSchema = z
  .strictObject({
    armature: name.describe("The armature object, where a file has more than one. For a prop, its top object."),
    objects: z
      .strictObject({
        include: names.describe("Objects to add to those attached to the armature. * stands for any text."),
        exclude: names.describe("Objects to leave out."),
      })
      .partial(),
    modifiers: z.boolean().describe("Apply modifiers, as the viewport shows them. Default: true."),
    materials: z.boolean().describe("Export materials. Default: true."),
    textures: z
      .enum(["auto", "jpeg", "none", "ktx2", "webp"])
      .describe("auto keeps PNG and JPEG as they are. ktx2 stays compressed in video memory. Default: auto."),
    maxTextureSize: z
      .int()
      .min(4)
      .describe("Larger images are scaled down until their longer side has this many pixels."),
    tangents: z.boolean().describe("Export tangents. Default: false."),
    weightsPerVertex: z.int().min(1).max(8).describe("The most bones that move one vertex. Default: 4."),
    skin: z
      .enum(SKINS)
      .describe("exact adds joints and morph targets until the skin matches Blender's. Default: plain."),
    maxCorrectives: z
      .int()
      .min(0)
      .max(255)
      .describe("The most morph targets that exact adds to one mesh. Default: 128."),
    lods: z
      .array(z.number().gt(0).lt(1))
      .max(8)
      .refine(
        (shares) => shares.every((share, level) => level === 0 || share < shares[level - 1]),
        "Each share must be less than the one before, as in [0.5, 0.25, 0.1]",
      )
      .describe("Adds a level of detail for each share of the triangles, as in [0.5, 0.25, 0.1]."),
    morphs: z.boolean().describe("Export shape keys as morph targets. Default: true."),
    simulate: z.boolean().describe("Bake cloth and soft bodies into each clip, as morph targets. Default: false."),
    curves: names.describe("Keyed or driven custom properties that the game can read. * stands for any text."),
    bones: z
      .strictObject({
        keep: names.describe("Bones to keep though they do not deform. * stands for any text."),
        drop: names.describe("Bones to leave out. Their weights go to the nearest kept ancestor."),
        parents: z.record(name, name).describe("The parent that a bone has in the game."),
      })
      .partial(),
    joints: names.describe("Pins the joint list: exactly these bones, and these of the joints that are added to them."),
    scale: z.number().positive().describe("Multiplies every distance. Default: 1."),
    exporter: z
      .record(z.string(), z.union([z.boolean(), z.number(), z.string()]))
      .superRefine((options, context) => {
        for (const option of Object.keys(options).filter((key) => RESERVED_EXPORTER_OPTION.test(key))) {
          context.addIssue({ code: "custom", path: [option], message: "Clipwright sets this option itself" });
        }
      })
      .describe("Passed to Blender's glTF exporter, as in { export_copyright: Studio }."),
  })
  .partial();

type WrittenExport = z.infer<typeof exportSchema>;
type Export = Required<WrittenExport>;

export interface ExportSettings extends Omit<Export, "armature" | "maxTextureSize" | "joints" | "objects" | "bones"> {
  armature?: string;
  maxTextureSize?: number;
  joints?: string[];
  objects: Required<Export["objects"]>;
  bones: Required<Export["bones"]>;
}

export function mergeExport(shared: WrittenExport = {}, own: WrittenExport = {}): ExportSettings {
  return {
    modifiers: true,
    materials: true,
    textures: "auto",
    tangents: false,
    weightsPerVertex: 4,
    skin: "plain",
    maxCorrectives: 128,
    lods: [],
    morphs: true,
    simulate: false,
    scale: 1,
    ...withoutUndefined(shared),
    ...own,
    curves: joined(shared.curves, own.curves),
    objects: {
      include: joined(shared.objects?.include, own.objects?.include),
      exclude: joined(shared.objects?.exclude, own.objects?.exclude),
    },
    bones: {
      keep: joined(shared.bones?.keep, own.bones?.keep),
      drop: joined(shared.bones?.drop, own.bones?.drop),
      parents: { ...shared.bones?.parents, ...own.bones?.parents },
    },
    exporter: { ...shared.exporter, ...own.exporter },
  };
}
