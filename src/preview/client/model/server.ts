/** What the server has: the status of the builds, and the manifest. */

import { batch, computed, signal } from "@preact/signals";
import { MANIFEST_NAME, type Manifest } from "../../../format/manifest.js";
import { FEED_PATH, OUT_PATH, type PreviewStatus, STATUS_PATH } from "../../../format/preview-status.js";
import { ownValue } from "./own-value.js";

export const MANIFEST_URL = OUT_PATH + MANIFEST_NAME;

export const status = signal<PreviewStatus | undefined>();
export const published = signal<Manifest["characters"]>({});
export const isConnected = signal(true);

/** The characters that are published, and those that have not had their first build yet. */
export const characterIds = computed(() =>
  [...new Set([...Object.keys(published.value), ...Object.keys(status.value?.characters ?? {})])].sort(),
);

/** Changes only when the character has something new to load. */
export function revisionOf(id: string | undefined): string | undefined {
  const entry = ownValue(published.value, id);
  return entry && [id, entry.bundle.sha256, entry.data.sha256].join(" ");
}

const [FIRST_RETRY_MS, SLOWEST_RETRY_MS] = [1000, 30_000];
const news = new EventTarget();

/** Waits for longer after each failure, but only until the server is heard from again. */
export function timeToRetry(failures: number): Promise<void> {
  const signal = AbortSignal.timeout(Math.min(FIRST_RETRY_MS * 2 ** failures, SLOWEST_RETRY_MS));
  return new Promise((retry) => {
    signal.addEventListener("abort", () => retry());
    news.addEventListener("heard", () => retry(), { once: true, signal });
  });
}

export async function followServer(): Promise<void> {
  await refresh();
  if (!status.value?.live) return;
  let feed: EventSource | undefined;
  // A browser allows six connections to a server, so a hidden tab closes its feed. It catches up when it reconnects.
  const connect = (): void => {
    feed?.close();
    if (document.hidden) return;
    feed = new EventSource(FEED_PATH);
    feed.onmessage = refresh;
    feed.onerror = () => {
      isConnected.value = false;
      // After some errors, such as a proxy's answer for a stopped watch, a browser never connects again by itself.
      feed?.close();
      setTimeout(connect, FIRST_RETRY_MS);
    };
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}

let latest = 0;

/** Goes on until it has the status and the manifest, or until a later refresh takes over. */
async function refresh(): Promise<void> {
  const mine = ++latest;
  for (let failures = 0; mine === latest; failures++) {
    const [now, manifest] = await Promise.all([read<PreviewStatus>(STATUS_PATH), read<Manifest>(MANIFEST_URL)]);
    if (mine !== latest) return;
    // Until a character has been built, there is no manifest to read.
    const isWhole = now && (manifest || !Object.values(now.characters).some(({ outcome }) => outcome === "built"));
    batch(() => {
      isConnected.value = now !== undefined;
      if (!now) return;
      status.value = now;
      if (isWhole) published.value = manifest?.characters ?? {};
    });
    if (isWhole) return void news.dispatchEvent(new Event("heard"));
    await timeToRetry(failures);
  }
}

async function read<Json>(path: string): Promise<Json | undefined> {
  try {
    const response = await fetch(path, { cache: "no-cache" });
    return response.ok ? await response.json() : undefined;
  } catch {
    return undefined;
  }
}
