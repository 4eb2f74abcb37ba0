const PAIRS = ["l r", "L R", "left right", "Left Right", "LEFT RIGHT"].map((pair) => pair.split(" "));
const OPPOSITES = new Map(PAIRS.flatMap(([left, right]) => [[left, right] as const, [right, left] as const]));

/** Swaps left and right where they are words of a name: in "hand.L" and "blinkLeft", but not in "Leftover". */
export function swapSides(name: string): string {
  return name.replace(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+/gu, (word) => OPPOSITES.get(word) ?? word);
}
