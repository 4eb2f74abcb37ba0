/** A project can declare the fields of the game's data. They are then checked, and the generated code has their types. */

import * as z from "zod";
import type { SettingsIssue } from "../spec/state-table.js";
import { validate } from "./schema-issues.js";

export const DATA_HOLDERS = ["state", "window", "hitbox", "hurtbox"] as const;
export type DataHolder = (typeof DATA_HOLDERS)[number];

const PLAIN_TYPES = { number: z.number(), integer: z.int32(), string: z.string(), boolean: z.boolean() };
export type PlainType = keyof typeof PLAIN_TYPES;

/** A list of words is a choice between them. A field whose name ends in `?` may be left out. */
export type FieldType = PlainType | `${PlainType}[]` | readonly string[] | DataShape;
export interface DataShape {
  [field: string]: FieldType;
}
export type DataShapes = Partial<Record<DataHolder, DataShape>>;

const shapeSchema: z.ZodType<DataShape, DataShape> = z.lazy(() =>
  z.record(
    z
      .string()
      .regex(/^(?!__proto__\??$)[^?]+\??$/, "A field's name may have a ? only at its end, and may not be __proto__"),
    z.union([
      z.enum(Object.keys(PLAIN_TYPES).flatMap((type) => [type, `${type}[]`]) as PlainType[]),
      z.array(z.string()).min(1),
      shapeSchema,
    ]),
  ),
);

export const dataShapesSchema = z
  .strictObject({ state: shapeSchema, window: shapeSchema, hitbox: shapeSchema, hurtbox: shapeSchema })
  .partial();

export type Field = { name: string; isOptional: boolean } & (
  | { kind: "plain"; type: PlainType; isList: boolean }
  | { kind: "choice"; choices: readonly string[] }
  | { kind: "shape"; shape: DataShape }
);

export function fieldsOf(shape: DataShape): Field[] {
  return Object.entries(shape).map(([key, type]): Field => {
    const named = { name: key.replace(/\?$/, ""), isOptional: key.endsWith("?") };
    if (typeof type === "string")
      return { ...named, kind: "plain", type: type.replace("[]", "") as PlainType, isList: type.endsWith("[]") };
    return Array.isArray(type)
      ? { ...named, kind: "choice", choices: type }
      : { ...named, kind: "shape", shape: type as DataShape };
  });
}

const schemas = new WeakMap<DataShape, z.ZodType>();

function schemaOf(shape: DataShape): z.ZodType {
  const typeOf = (field: Field): z.ZodType => {
    if (field.kind === "plain") return field.isList ? z.array(PLAIN_TYPES[field.type]) : PLAIN_TYPES[field.type];
    return field.kind === "choice" ? z.enum(field.choices) : schemaOf(field.shape);
  };
  const schema =
    schemas.get(shape) ??
    z.strictObject(
      Object.fromEntries(
        fieldsOf(shape).map((each) => [each.name, each.isOptional ? typeOf(each).optional() : typeOf(each)]),
      ),
    );
  schemas.set(shape, schema);
  return schema;
}

export function dataIssues(shape: DataShape | undefined, data: unknown, path: PropertyKey[]): SettingsIssue[] {
  return shape ? validate(schemaOf(shape), data, path).issues : [];
}
