import { findExecutables } from "../../blender/find-executables.js";
import type { Listener } from "../../build/events.js";
import { projectBlenders } from "../../build/project-blenders.js";
import { Workshop } from "../../build/workshop.js";
import { Store } from "../../cache/store.js";
import type { Project } from "../../config/project.js";
import { failure } from "../../diagnostics/failure.js";
import { Connection } from "./connection.js";
import { QueueCrew } from "./queue-crew.js";
import { Supplies } from "./supplies.js";

// Each has a few jobs out at a time, and holds its clips in memory until it is assembled.
const CHARACTERS_AT_ONCE = 16;

/** A workshop whose Blender jobs and work on clips go to the workers of a queue. */
export async function openQueue(
  url: string,
  project: Project,
  emit: Listener,
  lanes = CHARACTERS_AT_ONCE,
): Promise<{ workshop: Workshop; lanes: number }> {
  const { sharedCache, blender, limits } = project;
  if (!sharedCache || sharedCache.readOnly) {
    throw failure(
      "usage",
      "no-queue",
      "Sources and results travel through the shared cache, and this build has none that it may write to.",
      "Give one with --shared-cache, or sharedCache in the config.",
    );
  }
  const connection = await Connection.open(url, limits.workerWaitSeconds);
  const level = project.defaults.checks?.["queue-error"];
  connection.onWarning = (warning, isOutage) => {
    // An outage that lasts ends the build, which names its cause then.
    if (isOutage || level === "off") return;
    emit({ event: "diagnostic", ...warning, severity: level === "note" ? "note" : "warning" });
  };
  const store = new Store(project.cacheDir);
  const decidesBlender =
    blender.version === undefined && (blender.executables.length > 0 || findExecutables().length > 0);
  const own = decidesBlender ? projectBlenders(project, store) : undefined;
  const crew = new QueueCrew(project, connection, new Supplies(store, sharedCache), own);
  return { workshop: new Workshop(project, emit, false, crew), lanes };
}
