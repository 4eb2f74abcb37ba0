import { seeded } from "./random.js";

const WORDS = `class int namespace var dynamic global value record __arglist value__ ToString Equals GetType GetHashCode
  Finalize MemberwiseClone ReferenceEquals Characters Ids Find Id Data States Clips Events Windows Flags CharacterData
  StateData ClipData WindowData EventData PlayKind System Array Clipwright _ClipData0 get_Data constructor __proto__
  hand.L hand_L hand-L HAND_L handl @class 1 2nd _ Walk_Cycle_5c43110d`.split(/\s+/);
const MARKS = [
  ..." \t\n\r\0\"'\\/*{}<&$\u0085\u00ad\u200d\u2028\u2029\ufeffé\u0301ßİЖ歩😀",
  "\ud800",
  "\ud801",
  "\\u0041",
];

/** Their SHA-256 hashes start with the same eight digits. */
export const SAME_SHORT_HASH = ["./+&", "##$+%%"];

/** Distinct names that are hard on a generator of code: fixed ones, then random ones up to the count. */
export function awkwardNames(seed: number, count: number): string[] {
  const random = seeded(seed);
  const pick = (items: string[]): string => items[Math.floor(random() * items.length)];
  const piece = (): string =>
    random() < 0.3 ? String.fromCharCode(random() * 0x10000) : pick(random() < 0.5 ? WORDS : MARKS);
  const names = new Set([...WORDS, ...MARKS, "", "Walk Cycle", "歩".repeat(100), "x".repeat(600), "x".repeat(601)]);
  while (names.size < count) names.add(Array.from({ length: 1 + random() * 4 }, piece).join(""));
  return [...names];
}
