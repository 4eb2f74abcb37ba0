import { Button, type Input } from "../game/input.js";
import type { Inputs } from "../game/match.js";

type Keys = Record<keyof typeof Button, string>;

const KEYS: readonly [Keys, Keys] = [
  { left: "KeyA", right: "KeyD", jump: "KeyW", dodge: "KeyS", jab: "KeyC", tilt: "KeyV", strong: "KeyB" },
  { left: "KeyJ", right: "KeyL", jump: "KeyI", dodge: "KeyK", jab: "KeyM", tilt: "Comma", strong: "Period" },
];

/** Returns a way to ask for both players' input on the next frame. */
export function listen(): () => Inputs {
  const held = new Set<string>();
  // A tap can begin and end between two frames.
  const tapped = new Set<string>();
  addEventListener("keydown", ({ code }) => {
    held.add(code);
    tapped.add(code);
  });
  addEventListener("keyup", ({ code }) => held.delete(code));
  addEventListener("blur", () => held.clear());

  const inputOf = (keys: Keys): Input => {
    let input = 0;
    for (const [button, code] of Object.entries(keys))
      if (held.has(code) || tapped.has(code)) input |= Button[button as keyof Keys];
    return input;
  };
  return () => {
    const inputs = [inputOf(KEYS[0]), inputOf(KEYS[1])] as const;
    tapped.clear();
    return inputs;
  };
}
