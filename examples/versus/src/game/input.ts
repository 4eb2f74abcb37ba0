export const Button = { left: 1, right: 2, jump: 4, dodge: 8, jab: 16, tilt: 32, strong: 64 } as const;

/** The buttons that a player holds on one frame, a bit for each. Nothing else crosses the link. */
export type Input = number;

/** -1, 0 or 1, along Z. */
export function directionOf(input: Input): number {
  return (input & Button.right ? 1 : 0) - (input & Button.left ? 1 : 0);
}
