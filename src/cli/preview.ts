import { resolve } from "node:path";
import { loadProject } from "../config/project.js";
import { count } from "../diagnostics/wording.js";
import { exportSite } from "../preview/server/export-site.js";
import { servePublished } from "../preview/server/published.js";
import type { Flags } from "./options.js";
import { addressText, onStop, openBrowser, type ServingFlags } from "./serving.js";

export interface PreviewFlags extends Flags, ServingFlags {
  export?: string;
}

export async function preview({ host, port, open, export: folder, ...options }: PreviewFlags): Promise<void> {
  const project = await loadProject(options);
  if (folder !== undefined) {
    const ids = await exportSite(project, resolve(folder));
    console.log(`Wrote a preview of ${count(ids.length, "character")} to ${folder}. Any web server can serve it.`);
    return;
  }
  const server = await servePublished(project, {
    host: host ?? project.preview.host,
    port: port ?? project.preview.port,
  });
  onStop(() => void server.close());
  console.log(`${addressText(server.url)}\nPress Ctrl+C to stop.`);
  if (open) await openBrowser(server.url);
}
