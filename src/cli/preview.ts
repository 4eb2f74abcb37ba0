import { resolve } from "node:path";
import { loadProject } from "../config/project.js";
import { printable } from "../diagnostics/display.js";
import { count, list } from "../diagnostics/wording.js";
import { type ExportedSite, exportSite } from "../preview/server/export-site.js";
import { servePublished } from "../preview/server/published.js";
import { colors } from "./colors.js";
import { onStop } from "./on-stop.js";
import type { Flags } from "./options.js";
import { addressText, openBrowser, type ServingFlags } from "./serving.js";
import { diagnosticsText } from "./text.js";

export interface PreviewFlags extends Flags, ServingFlags {
  export?: string;
}

export async function preview({ host, port, open, export: folder, ...options }: PreviewFlags): Promise<void> {
  const project = await loadProject(options);
  if (folder !== undefined) {
    const site = await exportSite(project, resolve(folder));
    for (const text of shortfallsText(site)) console.log(text);
    console.log(
      `Wrote a preview of ${count(site.bundled.length, "character")} to ${folder}. Any web server can serve it.`,
    );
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

/** Names the characters that the site does not show as their sources are now. */
function shortfallsText({ status: { characters }, bundled, unbundled }: ExportedSite): string[] {
  const failed = Object.entries(characters).filter(([, { outcome }]) => outcome === "failed");
  const unbuilt = unbundled.filter((id) => !Object.hasOwn(characters, id));
  return [
    ...failed.flatMap(([id, { findings = [] }]) => [
      ...diagnosticsText(findings.filter(({ severity }) => severity === "error")),
      `${colors.red("failed")}  ${printable(id)}: the site shows ${bundled.includes(id) ? "its last good build" : "only its findings"}`,
    ]),
    ...(unbuilt.length > 0 ? [`${colors.yellow("left out")}  ${printable(list(unbuilt))}: not built`] : []),
  ];
}
