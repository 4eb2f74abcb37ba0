import { createHash } from "node:crypto";

export function sha256(...parts: (Uint8Array | string)[]): string {
  return parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest("hex");
}

/** Keys must come in a fixed order, as they do in a literal. */
export function digestOf(value: unknown): string {
  return sha256(JSON.stringify(value ?? null));
}
