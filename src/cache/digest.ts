import { createHash } from "node:crypto";

export function sha256(...parts: (Uint8Array | string)[]): string {
  return parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest("hex");
}

/** The order of an object's keys changes the digest, so the order must be fixed, as it is in an object literal. */
export function digestOf(value: unknown): string {
  return sha256(JSON.stringify(value ?? null));
}
