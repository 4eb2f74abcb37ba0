import { watch as startWatch, type Watcher } from "../commands/watch/watch.js";
import { WatchedPreview } from "../preview/server/watched.js";
import type { BuildEvent, ExitStatus } from "../session/events.js";
import { onStop } from "./on-stop.js";
import type { Flags } from "./options.js";
import { jsonReporter, printJson } from "./reporters.js";
import { openScreen } from "./screen.js";
import { addressText, openBrowser, type ServingFlags } from "./serving.js";
import { watchReporter } from "./watch-reporter.js";

export interface WatchFlags extends Flags, ServingFlags {
  preview: boolean;
  endWithInput?: boolean;
}

export async function watch(paths: string[], flags: WatchFlags): Promise<ExitStatus> {
  const { reporter, preview: wantsPreview, host, port, open, endWithInput, ...options } = flags;
  const screen = reporter === "json" ? undefined : await openScreen();
  const report = screen ? watchReporter(screen) : jsonReporter;
  const preview: WatchedPreview = new WatchedPreview(() => watcher, paths);

  // The preview waits for the watch to start, because the config says where to serve and a failed watch has nothing to
  // show.
  let markUnderWay = (): void => {};
  const underWay = new Promise<true>((resolve) => {
    markUnderWay = () => resolve(true);
  });
  const onEvent = (event: BuildEvent): void => {
    preview.hear(event);
    report(event);
    if (event.event === "started" || event.event === "watching") markUnderWay();
  };

  const watcher: Watcher = await startWatch({ ...options, paths, onEvent });
  const stop = (): void => void watcher.close();
  onStop(stop);
  if (endWithInput) process.stdin.on("end", stop).on("error", stop).resume();
  try {
    if (wantsPreview && (await Promise.race([underWay, watcher.ended])) === true) {
      const url = await preview.start({ host, port });
      if (screen) screen.print(addressText(url));
      else printJson({ event: "serving", url });
      if (open) await openBrowser(url);
    }
    return await watcher.ended;
  } finally {
    if (endWithInput) process.stdin.destroy();
    await Promise.all([watcher.close(), preview.close()]);
  }
}
