import { SharedCache } from "../cache/shared-cache.js";
import type { Store } from "../cache/store.js";
import type { Project } from "../config/project.js";
import type { Listener } from "./events.js";

// A watch uses a short timeout, because someone is waiting for it to start.
const MOST_WATCH_TIMEOUT_SECONDS = 2;

/** The shared cache's warning is about the machine and belongs to no character, so it fails none under `strict`. */
export function openSharedCache(
  { sharedCache: settings, defaults }: Project,
  store: Store,
  emit: Listener,
  watching: boolean,
): SharedCache | undefined {
  if (!settings) return undefined;
  const timeoutSeconds = Math.min(settings.timeoutSeconds, watching ? MOST_WATCH_TIMEOUT_SECONDS : Infinity);
  const level = defaults.checks?.["shared-cache"];
  return new SharedCache({ ...settings, timeoutSeconds }, store, (warning) => {
    if (level !== "off") emit({ event: "diagnostic", ...warning, severity: level === "note" ? "note" : "warning" });
  });
}
