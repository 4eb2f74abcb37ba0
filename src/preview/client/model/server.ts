/** What the server has: the status of the builds, and the manifest. */

import { batch, computed, signal } from "@preact/signals";
import { MANIFEST_NAME, type Manifest } from "../../../format/manifest.js";
import { FEED_PATH, OUT_PATH, type PreviewStatus, STATUS_PATH } from "../../../format/preview-status.js";

export const MANIFEST_URL = OUT_PATH + MANIFEST_NAME;

export const status = signal<PreviewStatus | undefined>();
export const published = signal<Manifest["characters"]>({});
export const isConnected = signal(true);

/** The characters that are published, and those that have not had their first build yet. */
export const characterIds = computed(() =>
  [...new Set([...Object.keys(published.value), ...Object.keys(status.value?.characters ?? {})])].sort(),
);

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
    };
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}

let latest = 0;

async function refresh(): Promise<void> {
  const mine = ++latest;
  const [now, manifest] = await Promise.all([read<PreviewStatus>(STATUS_PATH), read<Manifest>(MANIFEST_URL)]);
  if (mine !== latest) return;
  batch(() => {
    isConnected.value = now !== undefined;
    if (!now) return;
    status.value = now;
    published.value = manifest?.characters ?? {};
  });
}

async function read<Json>(path: string): Promise<Json | undefined> {
  try {
    const response = await fetch(path, { cache: "no-cache" });
    return response.ok ? await response.json() : undefined;
  } catch {
    return undefined;
  }
}
