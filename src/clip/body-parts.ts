import { ancestorsOf, type RigNode } from "./rig.js";

export const BODY_PARTS = ["hips", "chest", "head", "leftHand", "rightHand", "leftFoot", "rightFoot"] as const;
export type BodyPart = (typeof BODY_PARTS)[number];

/** The bone of each part that could be recognised. */
export type Body = Partial<Record<BodyPart, string>>;

type Side = "left" | "right" | undefined;

// What rigs put before a bone's name: Rigify, Mixamo, 3ds Max, VRM, Character Creator and Valve.
const PREFIX = /^(def|org|mixamorig|bip|valve|biped|cc|base|j|c|b|bn|bone|jnt|joint|x)$/;
const SIDES: Record<string, Side> = { l: "left", left: "left", r: "right", right: "right" };

/** Splits a name into its side and the rest, in lower case with any number last. "DEF-spine.003" gives "spine 3". */
export function parseBoneName(name: string): { side: Side; base: string } {
  const words = (name.replace(/^.*:/, "").match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\d+/gu) ?? []).map((word) =>
    word.toLowerCase(),
  );
  const side = words.map((word) => (Object.hasOwn(SIDES, word) ? SIDES[word] : undefined)).find(Boolean);
  const rest = words.filter((word) => !Object.hasOwn(SIDES, word) && !PREFIX.test(word));
  return {
    side,
    base: rest
      .join(" ")
      .replace(/^[\d ]+/, "")
      .replace(/\b0+(?=\d)/g, ""),
  };
}

/** For each name, the index of the same bone on the other side, or its own index if there is no such bone. */
export function otherSides(names: readonly string[]): number[] {
  const parsed = names.map(parseBoneName);
  return parsed.map(({ side, base }, index) => {
    const twin = side ? parsed.findIndex((other) => other.base === base && other.side && other.side !== side) : -1;
    return twin < 0 ? index : twin;
  });
}

/** Recognises body parts by name, and the trunk also by where the limbs meet. Parts in `named` are used as given. */
export function recogniseBody(nodes: readonly RigNode[], named: Body): Body {
  const parsed = nodes.map(({ kind, name }) => (kind === "bone" ? parseBoneName(name) : { side: undefined, base: "" }));
  const find = (side: Side, ...patterns: RegExp[]): string | undefined =>
    patterns
      .map((pattern) => nodes[parsed.findIndex((bone) => bone.side === side && pattern.test(bone.base))]?.name)
      .find(Boolean);
  const meeting = (a: string | undefined, b: string | undefined): string | undefined => {
    const [first, second] = [a, b].map((name) => nodes.findIndex((node) => node.name === name && node.kind === "bone"));
    if (first < 0 || second < 0) return undefined;
    const shared = ancestorsOf(nodes, first).find((node) => ancestorsOf(nodes, second).includes(node));
    // Limbs that meet only at the root, such as IK feet, are not joined to the body.
    return shared !== undefined && nodes[shared].parent >= 0 && nodes[shared].kind === "bone"
      ? nodes[shared].name
      : undefined;
  };

  const limbs: Body = {
    leftHand: find("left", /^hand$/, /^wrist$/, /^(palm|paw|glove)$/),
    rightHand: find("right", /^hand$/, /^wrist$/, /^(palm|paw|glove)$/),
    leftFoot: find("left", /^foot$/, /^ankle$/),
    rightFoot: find("right", /^foot$/, /^ankle$/),
    ...named,
  };
  // Rigify numbers the whole spine. It does so in the generated rig and in the metarig, which is often used as it is.
  const isRigify = ["DEF-spine", "spine"].some((spine) =>
    [spine, `${spine}.003`].every((wanted) => nodes.some(({ name }) => name === wanted)),
  );
  return {
    hips:
      find(undefined, /^hips?$/, /^pelvis$/) ??
      meeting(limbs.leftFoot, limbs.rightFoot) ??
      find(undefined, /^(body|spine)$/),
    chest:
      find(undefined, /^upper chest$/, /^chest$/) ??
      meeting(limbs.leftHand, limbs.rightHand) ??
      find(undefined, /^torso$/, ...(isRigify ? [/^spine 3$/] : [])),
    head: find(undefined, /^head$/, ...(isRigify ? [/^spine 6$/] : [])),
    ...limbs,
  };
}
