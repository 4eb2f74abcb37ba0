import { Store } from "../cache/store.js";
import { loadProject, type ProjectOptions } from "../config/project.js";
import { sizeText } from "../diagnostics/display.js";
import { count } from "../diagnostics/wording.js";

export async function cache(clear: boolean, options: ProjectOptions): Promise<void> {
  const { cacheDir, cacheLimitBytes } = await loadProject(options);
  const store = new Store(cacheDir);
  const { entries, bytes } = store.usage();
  const contents = `${count(entries, "entry", "entries")}, ${sizeText(bytes)}`;
  if (clear) store.trim(0);
  console.log(clear ? `Cleared ${cacheDir}: ${contents}` : `${cacheDir}: ${contents} of ${sizeText(cacheLimitBytes)}`);
}
