import { findExecutables } from "../../blender/find-executables.js";
import { Store } from "../../cache/store.js";
import type { Project } from "../../config/project.js";
import { failure } from "../../diagnostics/failure.js";
import { BuildSession } from "../../session/build-session.js";
import type { Listener } from "../../session/events.js";
import { openSharedCache } from "../../session/open-shared-cache.js";
import { projectBlenders } from "../../session/project-blenders.js";
import { Connection } from "./connection.js";
import { InputUploads } from "./input-uploads.js";
import { QueueRunner } from "./queue-runner.js";

// Each character has a few jobs running at a time, and holds its clips in memory until its bundle is assembled.
const CHARACTERS_AT_ONCE = 16;

/** Opens a session that sends its Blender jobs and its work on clips to the workers of a queue. */
export async function openQueue(
  url: string,
  project: Project,
  emit: Listener,
  charactersAtOnce = CHARACTERS_AT_ONCE,
): Promise<{ session: BuildSession; charactersAtOnce: number }> {
  const { blender, limits } = project;
  const store = new Store(project.cacheDir);
  const sharedCache = openSharedCache(project, store, emit, false);
  if (!sharedCache || sharedCache.settings.readOnly) {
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
    // An outage needs no warning. If it lasts, the build fails and names the cause.
    if (isOutage || level === "off") return;
    emit({ event: "diagnostic", ...warning, severity: level === "note" ? "note" : "warning" });
  };
  const decidesBlender =
    blender.version === undefined && (blender.executables.length > 0 || findExecutables().length > 0);
  const own = decidesBlender ? projectBlenders(project, store) : undefined;
  const runner = new QueueRunner(project, connection, new InputUploads(store, sharedCache), own);
  return { session: new BuildSession(project, emit, false, runner, { store, sharedCache }), charactersAtOnce };
}
