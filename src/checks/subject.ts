import { millimetres } from "../diagnostics/wording.js";
import type { CharacterValue, StateData } from "../format/character-data.js";
import type { Rules } from "../spec/rules.js";
import type { Anatomy } from "./anatomy.js";
import { CannotRun, type Finding } from "./check.js";
import type { ClipView } from "./clip-view.js";

/** One clip as one state uses it. */
export interface Subject {
  clip: ClipView;
  anatomy: Anatomy;
  /** It is absent if no state uses the clip. */
  state?: StateData;
  rules: Rules;
  values: Readonly<Record<string, CharacterValue>>;
  /** Another state's clip. It throws `CannotRun` if there is none. */
  clipOf(state: string): ClipView;
  /** The spec's threshold for a check, or its default. */
  thresholdOf(check: MotionCheck): number;
}

export interface MotionCheck {
  code: string;
  /**
   * The default threshold. It is a share of the character's height, unless the check says that it is degrees or a
   * ratio.
   */
  threshold: number;
  run(subject: Subject, threshold: number): Iterable<Finding>;
}

export function valueIn({ values }: Subject, name: string): CharacterValue {
  if (!Object.hasOwn(values, name)) throw new CannotRun(`values.${name} is not set`, "Set it in character.yaml.");
  return values[name];
}

export function boxIn(subject: Subject, name: string): { width: number; height: number } {
  const value = valueIn(subject, name);
  if (typeof value !== "object") throw new CannotRun(`values.${name} is not a size`, "Give it a width and a height.");
  return value;
}

/** The item with the largest measure. */
export function worstOf<Item>(items: Iterable<Item>, measure: (item: Item) => number): { item: Item; amount: number } {
  let worst: { item: Item; amount: number } | undefined;
  for (const item of items) {
    const amount = measure(item);
    if (!worst || amount > worst.amount) worst = { item, amount };
  }
  if (!worst) throw new CannotRun("the clip is too short", "Key more frames.");
  return worst;
}

/** A finding if the distance is more than allowed. `describe` gets the distance as text. */
export function* tooFar(
  metres: number,
  allowedMetres: number,
  place: Pick<Finding, "frame" | "bone">,
  describe: (distance: string) => string,
  fix: string,
): Iterable<Finding> {
  if (!(metres > allowedMetres)) return;
  const [measured, allowed] = [metres, allowedMetres].map((value) => Math.round(value * 10_000) / 10);
  yield {
    ...place,
    measured,
    allowed,
    unit: "mm",
    message: `${describe(millimetres(metres))} Up to ${millimetres(allowedMetres)} is allowed.`,
    fix,
  };
}

export function* tooTurned(
  degrees: number,
  allowed: number,
  place: Pick<Finding, "frame" | "bone">,
  describe: (angle: string) => string,
  fix: string,
): Iterable<Finding> {
  const measured = Math.round(degrees);
  if (degrees > allowed)
    yield {
      ...place,
      measured,
      allowed,
      unit: "degrees",
      message: `${describe(`${measured}°`)} Up to ${allowed}° is allowed.`,
      fix,
    };
}
