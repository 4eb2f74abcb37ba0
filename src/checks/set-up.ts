import { type Diagnostic, warning } from "../diagnostics/diagnostic.js";
import type { CharacterValue } from "../format/character-data.js";
import { flat, mean, subtract } from "../math/vector.js";
import type { Spec } from "../spec/schema.js";
import type { Anatomy } from "./anatomy.js";
import { tooTurned } from "./subject.js";

export const FACING = { code: "facing", threshold: 30 };
export const REQUIRED_BONE = "required-bone";

/** At rest, a character's left should be +X. Its left and right bones show its facing, whatever their rolls are. */
export function* checkFacing(anatomy: Anatomy, allowed: number): Iterable<Diagnostic> {
  const { body } = anatomy;
  const pairs = [
    [body.leftFoot, body.rightFoot],
    [body.leftHand, body.rightHand],
  ].flatMap(([left, right]) => (left && right ? [[left, right]] : []));
  // With no pair of bones, asking for the feet throws an error that says why the check cannot run.
  const across = (pairs.length > 0 ? pairs : [["leftFoot", "rightFoot"]]).map(([left, right]) =>
    subtract(anatomy.restPoint(anatomy.node(left)), anatomy.restPoint(anatomy.node(right))),
  );
  const [x, , z] = flat(mean(across));
  const degrees = Math.abs((Math.atan2(z, x) * 180) / Math.PI);
  const describe = (angle: string): string =>
    `At rest, going by its left and right bones, the character faces ${angle} from −Y.`;
  for (const { message, fix, ...place } of tooTurned(
    degrees,
    allowed,
    { bone: pairs[0][0] },
    describe,
    "Turn the armature and its meshes to face −Y, and apply the rotation. If its left and right bones are misnamed, set body in character.yaml.",
  )) {
    yield warning(FACING.code, message, fix, place);
  }
}

export function* checkRequiredBones(
  spec: Spec,
  anatomy: Anatomy,
  values: Readonly<Record<string, CharacterValue>>,
): Iterable<Diagnostic> {
  for (const bone of (spec.bones ?? []).filter((name) => !anatomy.rig.nodes.some((node) => node.name === name))) {
    yield warning(
      REQUIRED_BONE,
      `The game needs a bone named "${bone}", and the rig has none.`,
      "Add it to the armature.",
      { bone },
    );
  }
  for (const [name, kind] of Object.entries(spec.values ?? {})) {
    if (kind.type !== "bone" || !kind.required || Object.hasOwn(values, name)) continue;
    yield warning(
      REQUIRED_BONE,
      `The game needs to know the character's ${name}.`,
      `Add that bone, and name it under values.${name} in character.yaml.`,
    );
  }
}
