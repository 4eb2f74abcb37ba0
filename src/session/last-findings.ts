/** Keeps the findings of each character's last build in the cache. The preview needs them, and `out` has none. */

import { digestOf } from "../cache/digest.js";
import type { Store } from "../cache/store.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { CharacterEntry } from "../format/manifest.js";

/** A character that has never built has no entry, so its findings are kept by its id until it has one. */
export async function keepFindings(
  store: Store,
  id: string,
  entry: CharacterEntry | undefined,
  findings: Diagnostic[],
): Promise<void> {
  if (entry) await keep(store, keyOf(entry), findings);
  if (!entry || unpublishedFindings(store, id)) await keep(store, unpublishedKey(id), entry ? [] : findings);
}

/** Undefined if this cache has not seen the build that published the entry. */
export function lastFindings(store: Store, entry: CharacterEntry): Diagnostic[] | undefined {
  return kept(store, keyOf(entry));
}

/** Undefined unless the character's last build failed and left nothing published. */
export function unpublishedFindings(store: Store, id: string): Diagnostic[] | undefined {
  const findings = kept(store, unpublishedKey(id));
  return findings?.length ? findings : undefined;
}

async function keep(store: Store, key: string, findings: Diagnostic[]): Promise<void> {
  if (digestOf(kept(store, key)) === digestOf(findings)) return;
  // The findings are only for display, so a cache that cannot be written must not fail an otherwise good build.
  await store.put(key, { meta: findings }).catch(() => {});
}

function kept(store: Store, key: string): Diagnostic[] | undefined {
  const found = store.get<Diagnostic[]>(key);
  return typeof found === "string" ? undefined : found.meta;
}

function unpublishedKey(id: string): string {
  return digestOf(["unpublished findings", id]);
}

function keyOf({ bundle, data, stale }: CharacterEntry): string {
  return digestOf(["findings", bundle.sha256, data.sha256, stale === true]);
}
