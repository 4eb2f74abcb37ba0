import type { Fighter } from "../../examples/versus/src/game/fighter.js";
import { Button, type Input } from "../../examples/versus/src/game/input.js";

const ACTIONS = [Button.jab, Button.jab, Button.jab, Button.tilt, Button.strong, Button.dodge, Button.jump];

/** Plays the versus example well enough to land hits: it closes in, mashes, follows up, and makes for the stage. */
export function botInput({ body, spent }: Fighter, foe: Fighter, random: () => number): Input {
  if (random() < 0.7) return body.held;
  const toward = (z: number): Input => (z < body.z ? Button.left : Button.right);
  if (Math.abs(body.z) > 4) return toward(0) | (random() < 0.3 ? Button.jump : 0);
  if (spent.length > 0) return random() < 0.5 ? Button.tilt : Button.strong;
  const isNear = Math.abs(foe.body.z - body.z) < 1;
  const action = random() < (isNear ? 0.5 : 0.03) ? ACTIONS[Math.floor(random() * ACTIONS.length)] : 0;
  return toward(foe.body.z) | action;
}
