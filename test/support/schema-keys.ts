import * as z from "zod";

type Node = z.core.JSONSchema.JSONSchema;

interface Entry {
  /** With `*` for a list's item or a name that the user chooses. */
  path: string[];
  node: Node;
  /** One of a union's members, which has the union's path. */
  isAlternative: boolean;
  optional: boolean;
}

/** Every value that a schema describes. A recursive part is entered once. */
function entriesOf(schema: z.ZodType): Entry[] {
  const root = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  const within = (node: Node | boolean | undefined, place: Omit<Entry, "node">, seen: string[]): Entry[] => {
    if (typeof node !== "object") return [];
    const { $ref, ...beside } = node;
    if ($ref) {
      if (seen.includes($ref)) return [{ ...place, node }];
      return within({ ...root.$defs?.[$ref.split("/")[2]], ...beside }, place, [...seen, $ref]);
    }
    const { properties = {}, required = [], additionalProperties, items, anyOf = [], oneOf = [], allOf = [] } = node;
    const below = (key: string, optional: boolean) => ({ path: [...place.path, key], isAlternative: false, optional });
    return [
      { ...place, node },
      ...Object.entries(properties).flatMap(([key, inner]) => within(inner, below(key, !required.includes(key)), seen)),
      ...[additionalProperties, items].flat().flatMap((inner) => within(inner, below("*", false), seen)),
      ...[...anyOf, ...oneOf, ...allOf].flatMap((inner) => within(inner, { ...place, isAlternative: true }, seen)),
    ];
  };
  return within(root, { path: [], isAlternative: false, optional: false }, []).filter(({ path }) => path.length > 0);
}

/** Each key, as in `clips.*.loop`, and each choice of a word, as in `clips.*.loop=open`. */
export function keysOf(schema: z.ZodType): string[] {
  return entriesOf(schema).flatMap(({ path, node, isAlternative }) => [
    ...(isAlternative || path.at(-1) === "*" ? [] : [path.join(".")]),
    ...[node.const, ...(node.enum ?? [])].flatMap((word) =>
      typeof word === "string" ? `${path.join(".")}=${word}` : [],
    ),
  ]);
}

/** Each value's type and limits, as in `export.weightsPerVertex?: integer(maximum 8, minimum 1)`. */
export function typesOf(schema: z.ZodType): string[] {
  return entriesOf(schema)
    .filter(({ isAlternative }) => !isAlternative)
    .map(({ path, node, optional }) => `${path.join(".")}${optional ? "?" : ""}: ${typeOf(node)}`);
}

/** What each key's description gives as its default, as in "Default: 4." */
export function statedDefaults(schema: z.ZodType): { path: string; text: string }[] {
  return entriesOf(schema).flatMap(({ path, node }) => {
    const text =
      node.default === undefined
        ? /Default: (.*?)\.?$/.exec(node.description ?? "")?.[1]
        : JSON.stringify(node.default);
    return text === undefined ? [] : [{ path: path.join("."), text }];
  });
}

const LIMITS = /^(min|max|exclusive|pattern$|format$|multipleOf$)/;

function typeOf(node: Node | boolean): string {
  if (typeof node === "boolean") return node ? "any" : "never";
  if (node.$ref) return "recursive";
  const alternatives = node.anyOf ?? node.oneOf;
  if (alternatives) return [...new Set(alternatives.map(typeOf))].sort().join(" | ");
  if (node.prefixItems) return `[${node.prefixItems.map(typeOf).join(", ")}]`;
  const choices = node.const === undefined ? node.enum : [node.const];
  if (choices)
    return choices
      .map((choice) => JSON.stringify(choice))
      .sort()
      .join(" | ");
  const limits = Object.entries(node)
    .filter(([key, value]) => LIMITS.test(key) && Math.abs(Number(value)) !== Number.MAX_SAFE_INTEGER)
    .map(([key, value]) => `${key} ${value}`);
  if (node.propertyNames) limits.push(`keys ${typeOf(node.propertyNames)}`);
  if (node.additionalProperties === false) limits.push("no other keys");
  return `${node.type ?? "any"}${limits.length > 0 ? `(${limits.sort().join(", ")})` : ""}`;
}
