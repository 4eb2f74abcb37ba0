import { type Change, FEED_PATH } from "../format/preview-status.js";

const RECONNECT_MS = 1000;

/**
 * Listens to a preview server's change feed until the signal is aborted, and reconnects whenever the connection is
 * lost. It parses the stream itself, because Node 20 has no EventSource.
 */
export async function listenForChanges(
  server: URL,
  signal: AbortSignal,
  onChange: (change: Change) => void,
  onLost: (cause: unknown) => void,
): Promise<void> {
  const feed = new URL(`/${FEED_PATH}`, server);
  let isReported = false;
  while (!signal.aborted) {
    try {
      for await (const change of changesAt(feed, signal)) {
        isReported = false;
        onChange(change);
      }
    } catch (cause) {
      if (!isReported && !signal.aborted) onLost(cause);
      isReported = true;
    }
    if (!signal.aborted) await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
}

async function* changesAt(feed: URL, signal: AbortSignal): AsyncIterable<Change> {
  const response = await fetch(feed, { signal });
  if (!response.ok || !response.body || !response.headers.get("content-type")?.startsWith("text/event-stream"))
    throw new Error(`${feed} gave ${response.status} ${response.statusText}, and no change feed`);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (unfinished + read.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice("data:".length));
  }
}
