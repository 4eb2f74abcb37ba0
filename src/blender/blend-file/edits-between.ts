import { BlendBlocks } from "./blend-blocks.js";
import { compareSaves } from "./compare-saves.js";
import type { Edits } from "./edits.js";
import { keyEditsIn } from "./key-edits.js";
import { valueEditsIn } from "./value-edits.js";

// Beyond this many characters of keys, Blender opens the file sooner than it takes them one by one.
const MOST_KEY_TEXT = 16_000_000;

/** Each save is compared twice: with the one before it, and with the one after. */
const parsed = new WeakMap<Buffer, BlendBlocks>();

/**
 * The edits that turn one save of a file into another. Returns undefined if anything else that counts has changed, or if
 * either file is not understood.
 */
export function editsBetween(unpackedBefore: Buffer, unpackedAfter: Buffer): Edits | undefined {
  try {
    const before = parsed.get(unpackedBefore) ?? new BlendBlocks(unpackedBefore);
    const after = new BlendBlocks(unpackedAfter, before);
    parsed.set(unpackedAfter, after);
    const changed = compareSaves(before, after);
    if (!changed) return undefined;
    const edits: Edits = { curves: [], values: [] };
    let keyText = 0;
    for (const section of changed) {
      const isAction = section.after.code === "AC";
      const curves = isAction ? keyEditsIn(section) : [];
      const values = isAction ? [] : valueEditsIn(section);
      if (!curves || !values) return undefined;
      keyText += curves.reduce((sum, { keys }) => sum + keys.length, 0);
      if (keyText > MOST_KEY_TEXT) return undefined;
      edits.curves.push(...curves);
      edits.values.push(...values);
    }
    return edits;
  } catch {
    return undefined;
  }
}
