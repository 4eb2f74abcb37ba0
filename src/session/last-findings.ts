/** Keeps the findings of each character's last build in the cache. The preview needs them, and `out` has none. */

import { digestOf } from "../cache/digest.js";
import type { Store } from "../cache/store.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { CharacterEntry } from "../format/manifest.js";

export async function keepFindings(
  store: Store,
  entry: CharacterEntry | undefined,
  findings: Diagnostic[],
): Promise<void> {
  if (!entry || digestOf(lastFindings(store, entry)) === digestOf(findings)) return;
  // The findings are only for display, so a cache that cannot be written must not fail an otherwise good build.
  await store.put(keyOf(entry), { meta: findings }).catch(() => {});
}

/** Undefined if this cache has not seen the build that published the entry. */
export function lastFindings(store: Store, entry: CharacterEntry): Diagnostic[] | undefined {
  const kept = store.get<Diagnostic[]>(keyOf(entry));
  return typeof kept === "string" ? undefined : kept.meta;
}

function keyOf({ bundle, data, stale }: CharacterEntry): string {
  return digestOf(["findings", bundle.sha256, data.sha256, stale === true]);
}
