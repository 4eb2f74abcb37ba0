import * as z from "zod";

/** Each key, as in `clips.*.loop`, and each choice of a word, as in `clips.*.loop=open`. */
export function keysOf(schema: z.ZodType): string[] {
  const root = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  const within = (node: z.core.JSONSchema._JSONSchema | undefined, path: string[], seen: string[]): string[] => {
    if (typeof node !== "object") return [];
    const { $ref, properties = {}, additionalProperties, items, anyOf = [], oneOf = [], allOf = [] } = node;
    if ($ref) return seen.includes($ref) ? [] : within(root.$defs?.[$ref.split("/")[2]], path, [...seen, $ref]);
    const words = [node.const, ...(node.enum ?? [])].filter((value) => typeof value === "string");
    return [
      ...words.map((word) => `${path.join(".")}=${word}`),
      ...Object.entries(properties).flatMap(([key, inner]) => [
        [...path, key].join("."),
        ...within(inner, [...path, key], seen),
      ]),
      ...[additionalProperties, items].flat().flatMap((inner) => within(inner, [...path, "*"], seen)),
      ...[...anyOf, ...oneOf, ...allOf].flatMap((inner) => within(inner, path, seen)),
    ];
  };
  return within(root, [], []);
}
