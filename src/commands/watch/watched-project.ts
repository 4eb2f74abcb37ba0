import { dirname, resolve } from "node:path";
import { stampsOf } from "../../blender/file-stamp.js";
import { digestOf } from "../../cache/digest.js";
import { changedSinceLoad, configFiles } from "../../config/import-config.js";
import {
  BASELINE_NAME,
  CONFIG_NAMES,
  findConfig,
  loadProject,
  type Project,
  type ProjectOptions,
} from "../../config/project.js";
import { BuildSession } from "../../session/build-session.js";
import type { Listener } from "../../session/events.js";

/** Tracks the config and its imports, and holds the session of the last config that loaded. */
export class WatchedProject {
  session?: BuildSession;
  files: string[] = [];
  #stamps?: string;
  #baselinePath?: string;

  constructor(
    private readonly options: ProjectOptions,
    private readonly emit: Listener,
  ) {}

  async hasChanged(): Promise<boolean> {
    // The files are listed again each time, because an import that was not found has no single path to watch.
    return this.#stamps !== this.#stampsOf(this.#configFiles());
  }

  /** If the config is broken, this throws and keeps the old session. `idle` settles when no build uses that session. */
  async reload(idle: () => Promise<unknown>): Promise<void> {
    const project = await this.#load();

    await idle();
    const old = this.session;
    const keepsBlenders = old !== undefined && blenderSettings(old.project) === blenderSettings(project);
    this.session = new BuildSession(project, this.emit, true, keepsBlenders ? old.blenders : undefined);
    if (!keepsBlenders) await old?.close();
  }

  async #load(): Promise<Project> {
    const path = findConfig(this.options);
    let usual = stampsOf(this.#usualFiles());
    try {
      const project = await loadProject(this.options);
      const hasMoved = !this.#usualFiles().includes(project.baselinePath);
      this.#baselinePath = project.baselinePath;
      if (hasMoved) usual = stampsOf(this.#usualFiles());
      return project;
    } finally {
      // The imports are known only after the load, so they are stamped after it. A save during the load must still
      // count.
      const imported = this.#configFiles();
      this.files = [...new Set([...this.#usualFiles(), ...imported])];
      this.#stamps = path && changedSinceLoad(path) ? undefined : this.#stampsOf(imported, usual);
    }
  }

  #stampsOf(imported: readonly string[], usual = stampsOf(this.#usualFiles())): string {
    return `${usual}\0${stampsOf(imported)}`;
  }

  #configFiles(): string[] {
    const path = findConfig(this.options);
    return path ? configFiles(path) : [];
  }

  /** The files that matter whatever the config imports. */
  #usualFiles(): string[] {
    const { cwd = ".", config } = this.options;
    const path = findConfig(this.options);
    const usual = config === undefined ? CONFIG_NAMES.map((name) => resolve(cwd, name)) : [];
    const baseline = this.#baselinePath ?? resolve(path ? dirname(path) : cwd, BASELINE_NAME);
    return [...usual, baseline];
  }
}

function blenderSettings({ blender, jobs, scripts, addons, limits, cacheDir }: Project): string {
  return digestOf([blender, jobs, scripts, addons, limits.jobSeconds, cacheDir]);
}
