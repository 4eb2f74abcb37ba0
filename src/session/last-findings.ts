/** The findings of each character's last build, kept in the cache for a preview of `out`, which holds none. */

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
  // They are only for show, so a cache that cannot be written does not fail a build that got by without writing.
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
