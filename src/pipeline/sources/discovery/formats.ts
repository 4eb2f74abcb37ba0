/** The kinds of file that can be a source. */

import { basename } from "node:path";

const FORMATS = { blend: "blend", glb: "gltf", gltf: "gltf", fbx: "fbx", bvh: "bvh" } as const;
const SUFFIX = new RegExp(`\\.(${Object.keys(FORMATS).join("|")})$`, "i");

export type SourceFormat = (typeof FORMATS)[keyof typeof FORMATS];

/** For messages. */
export const ANY_SOURCE = "a .blend, .glb, .gltf, .fbx or .bvh file";

export function formatOf(path: string): SourceFormat | undefined {
  return FORMATS[SUFFIX.exec(path)?.[1].toLowerCase() as keyof typeof FORMATS];
}

export function isBlend(path: string): boolean {
  return formatOf(path) === "blend";
}

/** macOS may spell an accent as two characters, and a name must be the same on every machine. */
export function stemOf(path: string): string {
  return basename(path).replace(SUFFIX, "").normalize("NFC");
}
