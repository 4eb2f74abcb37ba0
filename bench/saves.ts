import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { BuildEvent } from "../src/index.js";
import { blenderScript, clipwright, memoryOf } from "./measure.js";

/** What `artist.py` does before a save. The texture has the file's name, and is saved in place of the file. */
export type Edit = "key" | "compressed key" | "shape key" | "texture";

export interface Save {
  /** From the save's last rename to the manifest being published. */
  seconds: number;
  /** Until the exact skin is published too. It is more only if the save first got a draft. */
  finalSeconds: number;
  /** After the save. */
  memory: { own: number; children: number };
  /** The kinds of step that were not cached. */
  made: string[];
}

/** Someone who has the preview open. */
export interface Viewer {
  open(url: string): Promise<void>;
  /** Called once a save has been published. */
  see(savedAtMs: number): Promise<void>;
}

// An artist does not save again at once. This also lets the saving Blender fall idle.
const PAUSE_MS = 150;

/** Watches a file while a real Blender makes each edit and saves. */
export async function measureSaves(
  folder: string,
  blender: string,
  file: string,
  edits: readonly Edit[],
  viewer?: Viewer,
): Promise<Save[]> {
  const watcher = clipwright(folder, blender, ["watch", file, "--port", "0", "--explain"]);
  const artist = blenderScript(blender, "artist.py", [], join(folder, file));
  const lines = watcher[Symbol.asyncIterator]();
  let url = "";
  let made: string[] = [];
  const next = async (name: BuildEvent["event"]): Promise<BuildEvent> => {
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const event: BuildEvent | { event: "serving"; url: string } = JSON.parse(line.value);
      if (event.event === "serving") url = event.url;
      else if (event.event === name) return event;
      if (event.event === "explain") made.push(event.kind);
      if (event.event === "failed") break;
    }
    throw new Error("The watch failed.");
  };

  await next("watching");
  await viewer?.open(url);
  // Its Blenders start while it reads the cache.
  await setTimeout(3000);
  const saves: Save[] = [];
  for (const edit of edits) {
    made = [];
    artist.stdin.write(`${edit}\n`);
    const built = await next("built");
    if (built.event !== "built" || built.sampled !== Number(edit === "key" || edit === "compressed key"))
      throw new Error(`A save of one ${edit} gave ${JSON.stringify(built)}.`);
    const edited = edit === "texture" ? file.replace(/blend$/, "png") : file;
    const [saved, published] = [edited, "out/manifest.json"].map((name) => statSync(join(folder, name)).ctimeMs);
    await viewer?.see(saved);
    if (built.draft) await next("built");
    const [seconds, finalSeconds] = [published, statSync(join(folder, "out/manifest.json")).ctimeMs].map(
      (ms) => (ms - saved) / 1000,
    );
    saves.push({ seconds, finalSeconds, memory: await memoryOf(watcher.pid ?? 0), made });
    await setTimeout(PAUSE_MS);
  }
  artist.stdin.end();
  watcher.kill();
  await Promise.allSettled([artist, watcher]);
  return saves;
}
