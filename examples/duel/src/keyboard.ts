import type { Orders } from "./knight.js";

const ACTIONS: Record<string, Orders["action"]> = { KeyJ: "attack", KeyK: "stab", KeyI: "cast" };

/** Calls `commands` as their keys are pressed, and returns a way to ask for the player's next orders. */
export function listen(commands: Record<string, () => void>): () => Orders {
  const held = new Set<string>();
  const actions: Orders["action"][] = [];
  addEventListener("keydown", ({ code, repeat }) => {
    if (repeat) return;
    held.add(code);
    if (ACTIONS[code]) actions.push(ACTIONS[code]);
    commands[code]?.();
  });
  addEventListener("keyup", ({ code }) => held.delete(code));
  addEventListener("blur", () => held.clear());

  const axis = (less: string, more: string): number => Number(held.has(more)) - Number(held.has(less));
  return () => {
    const [x, z] = [axis("KeyA", "KeyD"), axis("KeyW", "KeyS")];
    const length = Math.hypot(x, z) || 1;
    return {
      x: x / length,
      z: z / length,
      runs: held.has("ShiftLeft") || held.has("ShiftRight"),
      blocks: held.has("KeyL"),
      facesFoe: true,
      action: actions.shift(),
    };
  };
}
