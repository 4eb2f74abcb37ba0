/** The JSON Schema with which an editor checks a character.yaml or a shared settings file. */

import * as z from "zod";
import { characterSchema } from "./character-schema.js";

type Schema = z.core.JSONSchema.JSONSchema;

/** A file that extends others may hold only a part of a map, and may remove a key. Any other file must be whole. */
export function characterJsonSchema(): Schema {
  const { $schema, definitions, ...whole } = z.toJSONSchema(characterSchema, { io: "input", target: "draft-7" });
  return { $schema, ...asChanges(whole), if: { required: ["extends"] }, else: whole, definitions };
}

/** The items of lists are left as they are, since lists do not merge. */
function asChanges({ required: _, ...schema }: Schema): Schema {
  const { properties, additionalProperties, anyOf } = schema;
  return {
    ...schema,
    anyOf: anyOf?.map(asChanges),
    properties:
      properties && Object.fromEntries(Object.entries(properties).map(([key, inner]) => [key, removable(inner)])),
    additionalProperties: additionalProperties && removable(additionalProperties),
  };
}

function removable(schema: Schema | boolean): Schema | boolean {
  if (typeof schema === "boolean") return schema;
  const { description, ...rest } = schema;
  return { description, anyOf: [asChanges(rest), { type: "null" }] };
}
