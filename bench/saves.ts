import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { BuildEvent } from "../src/index.js";
import { blenderScript, clipwright, memoryOf } from "./measure.js";

export interface Saves {
  /** From each save's last rename to the manifest being published. */
  seconds: number[];
  /** After each save. */
  memory: { own: number; children: number }[];
}

/** Someone who has the preview open. */
export interface Viewer {
  open(url: string): Promise<void>;
  /** Called once a save has been published. */
  see(savedAtMs: number): Promise<void>;
}

// An artist does not save again at once. This also lets the saving Blender fall idle.
const PAUSE_MS = 150;

/** Watches a file while a real Blender changes one clip and saves, again and again. */
export async function measureSaves(
  folder: string,
  blender: string,
  file: string,
  count: number,
  viewer?: Viewer,
): Promise<Saves> {
  const watcher = clipwright(folder, blender, ["watch", file, "--port", "0"]);
  const artist = blenderScript(blender, "artist.py", [], join(folder, file));
  const lines = watcher[Symbol.asyncIterator]();
  let url = "";
  const next = async (name: BuildEvent["event"]): Promise<BuildEvent> => {
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const event: BuildEvent | { event: "serving"; url: string } = JSON.parse(line.value);
      if (event.event === "serving") url = event.url;
      else if (event.event === name) return event;
      if (event.event === "failed") break;
    }
    throw new Error("The watch failed.");
  };

  await next("watching");
  await viewer?.open(url);
  // Its Blenders start while it reads the cache.
  await setTimeout(3000);
  const saves: Saves = { seconds: [], memory: [] };
  for (let save = 0; save < count; save++) {
    artist.stdin.write("\n");
    const built = await next("built");
    if (built.event !== "built" || built.sampled !== 1)
      throw new Error(`A save of one clip gave ${JSON.stringify(built)}.`);
    const [saved, published] = [file, "out/manifest.json"].map((name) => statSync(join(folder, name)).ctimeMs);
    saves.seconds.push((published - saved) / 1000);
    await viewer?.see(saved);
    saves.memory.push(await memoryOf(watcher.pid ?? 0));
    await setTimeout(PAUSE_MS);
  }
  artist.stdin.end();
  watcher.kill();
  await Promise.allSettled([artist, watcher]);
  return saves;
}
