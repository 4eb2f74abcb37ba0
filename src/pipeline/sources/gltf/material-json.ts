/** Materials are passed on as they are written, so this schema only checks them: its output has another order. */

import * as z from "zod";

const index = z.int().min(0);
const numbers = (length: number) => z.array(z.number()).length(length);
const some = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).partial();

const transform = some({ offset: numbers(2), rotation: z.number(), scale: numbers(2), texCoord: index });
const texture = some({
  texCoord: index,
  scale: z.number(),
  strength: z.number(),
  extensions: some({ KHR_texture_transform: transform }),
}).extend({ index });

const material = some({
  pbrMetallicRoughness: some({
    baseColorFactor: numbers(4),
    baseColorTexture: texture,
    metallicFactor: z.number(),
    roughnessFactor: z.number(),
    metallicRoughnessTexture: texture,
  }),
  normalTexture: texture,
  occlusionTexture: texture,
  emissiveTexture: texture,
  emissiveFactor: numbers(3),
  alphaMode: z.enum(["OPAQUE", "MASK", "BLEND"]),
  alphaCutoff: z.number(),
  doubleSided: z.boolean(),
});

const sampler = some({ magFilter: index, minFilter: index, wrapS: index, wrapT: index });

export const materialsSchema = some({ materials: z.array(material), samplers: z.array(sampler) });
