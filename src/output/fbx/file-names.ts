import { sha256 } from "../../cache/digest.js";
import type { FbxSettings } from "../../config/fbx-schema.js";

// Well within the 255 bytes of a name, and leaving room for folders in the 260 characters of a Windows path.
const LONGEST_BYTES = 100;
const MARK_DIGITS = 12;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)$/i;

/** Names with no suffix, which are distinct even where case and the spelling of accents do not count. */
export function fbxNames({ meshName, clipName }: FbxSettings, character: string, clips: readonly string[]) {
  const fill = (pattern: string, clip = ""): string =>
    safeName(pattern.replace(/\{character\}|\{clip\}/g, (field) => (field === "{clip}" ? clip : character)));
  const mesh = fill(meshName);
  const wanted = clips.map((clip) => fill(clipName, clip));
  const uses = new Map<string, number>();
  for (const name of [mesh, ...wanted].map(folded)) uses.set(name, (uses.get(name) ?? 0) + 1);
  // No safe name has a "~", so a marked name cannot meet an unmarked one.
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
