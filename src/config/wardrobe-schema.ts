/** The settings of costumes and palettes. */

import * as z from "zod";
import { DEFAULT_LOOK } from "../format/wardrobe.js";

const name = z.string().min(1);
const names = z.array(name).min(1);

export const COLOR = /^#(?:[0-9a-f]{3}){1,2}$/i;

const costumeSchema = z
  .strictObject({
    collection: name.describe("The collection that holds its meshes. In a glTF file, the node above them."),
    objects: names.describe("Its meshes, by name. * stands for any text."),
    file: name.describe("Another file that holds its meshes, on the same skeleton."),
    replaces: names.describe("The meshes that are not worn with it. * stands for any text."),
  })
  .partial()
  .refine((costume) => Object.keys(costume).length > 0, "it needs collection, objects, file or replaces");

export const costumesSchema = z.record(name, costumeSchema).superRefine((costumes, context) => {
  for (const key of (["file", "replaces"] as const).filter((each) => costumes[DEFAULT_LOOK]?.[each])) {
    const message = "the default costume is made of the model's own meshes, and takes only collection and objects";
    context.addIssue({ code: "custom", path: [DEFAULT_LOOK, key], message });
  }
});

/** YAML takes an unquoted colour for a comment, which leaves the value empty. That is reported as a bad colour. */
const replacementSchema = z.preprocess(
  (value) => value ?? "#",
  name.refine(
    (value) => !value.startsWith("#") || COLOR.test(value),
    'it must be the name of a material, or a colour in quotes, as in "#cc2222"',
  ),
);

export const palettesSchema = z.record(name, z.record(name, replacementSchema)).superRefine((palettes, context) => {
  const message = "the default palette is the model's own materials, so this one needs another name";
  if (Object.hasOwn(palettes, DEFAULT_LOOK)) context.addIssue({ code: "custom", path: [DEFAULT_LOOK], message });
});

export type CostumeSettings = z.output<typeof costumeSchema>;

/** For each palette, what stands in for each material: the name of another, or a colour. */
export type PaletteSettings = Readonly<Record<string, Readonly<Record<string, string>>>>;
