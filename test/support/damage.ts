/** Seeded damage to files, as failing disks, broken downloads, bad merges and careless scripts do it. */

import { readGlb, writeGlb } from "../../src/format/glb.js";
import { seeded, shuffled } from "./random.js";

/** Multiplies the number of cases, for a deeper search than CI has time for. */
const DEPTH = Number(process.env.CLIPWRIGHT_TEST_DAMAGE ?? 1);

/** The bytes from `start` up to `end` are replaced by `text`, which has a character for each byte. */
export interface Damage {
  name: string;
  start: number;
  end: number;
  text: string;
}

const WORDS = [0, 1, 0xffff, 0x3fffffff, 0x7fc00000, 0x7f7fffff, 0x7fffffff, 0xffffffff];
const NUMBERS = ["0", "-1", "0.5", "1e-30", "70000", "900000000", "9000000000000000000", "1e38", "1e999", "nan", ""];
export const NESTED = "[".repeat(20_000) + "]".repeat(20_000);
const VALUES = ["null", "true", '""', '"x"', '"\\u0000"', "[]", "[null]", "{}", "-1", "0", "0.5", "3", "2e8", "1e38"];
const PLACE = "the damaged place";

export function damaged(whole: Uint8Array, { start, end, text }: Damage): Buffer {
  return Buffer.concat([whole.subarray(0, start), Buffer.from(text, "latin1"), whole.subarray(end)]);
}

function several(count: number, make: (below: (limit: number) => number) => Damage): Damage[] {
  const random = seeded(count);
  return Array.from({ length: Math.ceil(count * DEPTH) }, () => make((limit) => Math.floor(random() * limit)));
}

/** Cuts, holes, changed bytes and changed lengths. A third are near each end, where headers and tables are. */
export function toBytes({ length }: Uint8Array, count: number): Damage[] {
  return several(count, (below) => {
    const edge = below(Math.min(length, 2 ** (4 + below(5))));
    const start = [edge, length - 1 - edge, below(length)][below(3)];
    const word = Buffer.from(Uint32Array.of(WORDS[below(WORDS.length)]).buffer).toString("latin1");
    const [kind, size, text] = (
      [
        ["a cut", length, ""],
        ["a hole", 1 + below(64), ""],
        ["zeros", 64, "\0".repeat(64)],
        ["a byte", 1, String.fromCharCode(below(256))],
        ["a word", 4, word],
        ["a word", 4, word],
      ] as const
    )[below(6)];
    return { name: `${kind} at ${start}: ${JSON.stringify(text.slice(0, 4))}`, start, end: start + size, text };
  });
}

/** Changes one number of a text file. */
export function toNumbers(whole: Buffer, count: number): Damage[] {
  const numbers = [...whole.toString("latin1").matchAll(/-?\d[\d.]*/g)];
  return several(count, (below) => {
    const [{ index: start, 0: number }, text] = [numbers[below(numbers.length)], NUMBERS[below(NUMBERS.length)]];
    return { name: `${number} at ${start} is "${text}"`, start, end: start + number.length, text };
  });
}

/** Removes one member of a JSON file or of a .glb's JSON, or gives it a wrong value. */
export function toMembers(whole: Uint8Array, count: number): Damage[] {
  const glb = whole[0] === "g".charCodeAt(0) ? readGlb<object>(whole) : undefined;
  const json = glb?.json ?? JSON.parse(Buffer.from(whole).toString());
  const cases = membersOf(json).flatMap((member) =>
    [...VALUES, NESTED, undefined].map((value) => ({ ...member, value })),
  );
  return shuffled(cases, seeded(count))
    .slice(0, Math.ceil(count * DEPTH))
    .map(({ holder, key, path, value }) => {
      const marked = JSON.stringify(json, function (this: object, name, own) {
        return this === holder && name === key ? value && PLACE : own;
      });
      const changed = marked.replace(`"${PLACE}"`, value ?? "");
      const text = Buffer.from(glb ? writeGlb(changed, [glb.binary]) : Buffer.from(changed)).toString("latin1");
      return { name: `${path} is ${value?.slice(0, 9)}`, start: 0, end: whole.length, text };
    });
}

/** The later items of a long list are like its first ones. */
function membersOf(holder: unknown, above = ""): { holder: object; key: string; path: string }[] {
  if (typeof holder !== "object" || holder === null) return [];
  return Object.entries(holder)
    .slice(0, Array.isArray(holder) ? (typeof holder[0] === "object" ? 5 : 1) : undefined)
    .flatMap(([key, value]) => [{ holder, key, path: above + key }, ...membersOf(value, `${above}${key}.`)]);
}
