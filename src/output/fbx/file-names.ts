import { sha256 } from "../../cache/digest.js";
import type { FbxSettings } from "../../config/fbx-schema.js";

// This is well within the 255 bytes of a file name, and leaves room for folders in a 260-character Windows path.
const LONGEST_BYTES = 100;
const MARK_DIGITS = 12;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)$/i;

/** File names without a suffix. They are distinct even on a disk that ignores case and the spelling of accents. */
export function fbxNames({ meshName, clipName }: FbxSettings, character: string, clips: readonly string[]) {
  const fill = (pattern: string, clip = ""): string =>
    safeName(pattern.replace(/\{character\}|\{clip\}/g, (field) => (field === "{clip}" ? clip : character)));
  const mesh = fill(meshName);
  const wanted = clips.map((clip) => fill(clipName, clip));
  const uses = new Map<string, number>();
  for (const name of [mesh, ...wanted].map(folded)) uses.set(name, (uses.get(name) ?? 0) + 1);
  // No safe name has a "~", so a name with a hash added cannot clash with a name that has none.
  const distinct = (name: string, index: number): string =>
    uses.get(folded(name)) === 1 ? name : `${name}~${sha256(JSON.stringify(clips[index])).slice(0, MARK_DIGITS)}`;
  return { mesh, clips: wanted.map(distinct) };
}

export function safeName(text: string): string {
  const plain = text.normalize("NFC").replace(/[^\p{L}\p{M}\p{Nd}_@-]/gu, "_");
  const { read } = new TextEncoder().encodeInto(plain, new Uint8Array(LONGEST_BYTES));
  return plain === "" || WINDOWS_DEVICE.test(plain) ? `${plain}_` : plain.slice(0, read);
}

function folded(name: string): string {
  return name.normalize("NFKD").toLowerCase().toUpperCase();
}
