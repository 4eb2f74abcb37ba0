/** Reads the changed keys of an action. `blender-scripts/extract/key_edits.py` writes them into the open file. */

import { createHash } from "node:crypto";
import type { Block } from "./blend-blocks.js";
import { fieldOf } from "./blend-structures.js";
import type { ChangedSection } from "./compare-saves.js";
import type { KeyEdit } from "./edits.js";
import type { LinkedSection } from "./linked-section.js";

/** A field of a key that shapes the curve: its name, the first of its numbers that count, and how many do. */
const FLOAT_COLUMNS = [
  ["vec", 0, 2],
  ["vec", 3, 2],
  ["vec", 6, 2],
  ["back", 0, 1],
  ["amplitude", 0, 1],
  ["period", 0, 1],
] as const;
const BYTE_COLUMNS = ["ipo", "easing"];
/** Selection, a key's colour, what only 3D curves have, and the types of handles, which matter only while editing. */
const IDLE_FIELDS = ["f1", "f2", "f3", "hide", "alfa", "weight", "radius", "h1", "h2", "auto_handle_type", "_pad"];
const KNOWN_FIELDS = new Set([...FLOAT_COLUMNS.map(([name]) => name), ...BYTE_COLUMNS, ...IDLE_FIELDS]);

/** Returns undefined if anything in the action differs but the keys of its curves. */
export function keyEditsIn({ before, after, differences }: ChangedSection): KeyEdit[] | undefined {
  const [oldCurves, curves] = [before, after].map((section) => section.blocksOfType("FCurve"));
  const curveOfKeys = new Map(curves.map((curve, index) => [after.follow(curve, "bezt"), index]));
  const edited = new Set<number>();
  for (const { block, field } of differences) {
    const changed = after.blocks[block];
    const curve = field === "totvert" ? curves.indexOf(changed) : (curveOfKeys.get(changed) ?? -1);
    if (curve < 0) return undefined;
    edited.add(curve);
  }
  return [...edited].flatMap((curve) => {
    const [oldKeys, keys] = [keysOf(before, oldCurves[curve]), keysOf(after, curves[curve])];
    if (keys.equals(oldKeys)) return [];
    const path = after.follow(curves[curve], "rna_path");
    if (!path) throw new RangeError("A curve has no path.");
    return {
      action: after.name,
      curve,
      path: after.file.bytes.toString("utf8", path.start, after.file.bytes.indexOf(0, path.start)),
      index: after.integer(curves[curve], "array_index"),
      before: createHash("sha256").update(oldKeys).digest("hex"),
      keys: keys.toString("base64"),
    };
  });
}

/** Packs a curve's keys column by column, in four bytes for each number. Throws if their form is not the known one. */
function keysOf(section: LinkedSection, curve: Block): Buffer {
  const count = section.integer(curve, "totvert");
  const { structure, start = 0, length } = section.follow(curve, "bezt") ?? {};
  const isKnown = structure?.name === "BezTriple" && structure.fields.every(({ name }) => KNOWN_FIELDS.has(name));
  if (!isKnown || count < 1 || length !== count * structure.size) throw new RangeError("A curve's keys are unusual.");

  const { view } = section.file;
  const words: number[] = [];
  for (const [name, first, width] of FLOAT_COLUMNS) {
    const offset = fieldOf(structure, name).offset + first * 4;
    for (let at = start + offset; at < start + length; at += structure.size)
      for (let word = 0; word < width; word++) words.push(view.getInt32(at + word * 4, true));
  }
  for (const name of BYTE_COLUMNS) {
    const { offset } = fieldOf(structure, name);
    for (let at = start + offset; at < start + length; at += structure.size) words.push(view.getUint8(at));
  }
  return Buffer.from(Int32Array.from(words).buffer);
}
