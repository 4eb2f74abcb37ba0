import { sha256 } from "../../cache/digest.js";
import { failure } from "../../diagnostics/failure.js";

/** One of `count` shares of a roster. `index` counts from 1. */
export interface Share {
  index: number;
  count: number;
}

export const MOST_SHARDS = 10_000;

export function parseShare(text: string): Share {
  const [, index, count] = (/^(\d+)\/(\d+)$/.exec(text) ?? []).map(Number);
  if (index >= 1 && index <= count && count <= MOST_SHARDS) return { index, count };
  const fix = `Write it as I/N, as in 2/5, where I is from 1 to N, and N is at most ${MOST_SHARDS}.`;
  throw failure("usage", "bad-shards", `"${text}" is not a shard.`, fix);
}

export function shareText({ index, count }: Share): string {
  return `${index}/${count}`;
}

/**
 * The share depends only on the id. So when other characters are added or removed, a character stays on the machine
 * that has it cached.
 */
export function hashedShare(id: string, count: number): number {
  return (Number.parseInt(sha256(id).slice(0, 12), 16) % count) + 1;
}
