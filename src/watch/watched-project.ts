import { dirname, resolve } from "node:path";
import type { Listener } from "../build/events.js";
import { stampsOf } from "../build/sources/inputs.js";
import { Workshop } from "../build/workshop.js";
import { digestOf } from "../cache/digest.js";
import { configFiles } from "../config/import-config.js";
import {
  BASELINE_NAME,
  CONFIG_NAMES,
  findConfig,
  loadProject,
  type Project,
  type ProjectOptions,
} from "../config/project.js";

/** The config and its imports, and the workshop of the last version of them that loaded. */
export class WatchedProject {
  workshop?: Workshop;
  files: string[] = [];
  #stamps?: string;
  #broken = false;

  constructor(
    private readonly options: ProjectOptions,
    private readonly emit: Listener,
  ) {}

  async hasChanged(): Promise<boolean> {
    // An import that was not found has no one name to watch, so it is resolved again.
    return this.#stamps !== stampsOf(this.#broken ? await this.#listFiles() : this.files);
  }

  /** Throws if the config is broken, and then the workshop stays as it was. `idle` settles when no build uses it. */
  async reload(idle: () => Promise<unknown>): Promise<void> {
    this.files = await this.#listFiles();
    this.#stamps = stampsOf(this.files);
    this.#broken = true;
    const project = await loadProject(this.options);
    this.#broken = false;

    await idle();
    const old = this.workshop;
    const keepsBlenders = old !== undefined && blenderSettings(old.project) === blenderSettings(project);
    this.workshop = new Workshop(project, this.emit, true, keepsBlenders ? old.blenders : undefined);
    if (!keepsBlenders) await old?.close();
  }

  async #listFiles(): Promise<string[]> {
    const { cwd = ".", config } = this.options;
    const path = findConfig(this.options);
    const usual = config === undefined ? CONFIG_NAMES.map((name) => resolve(cwd, name)) : [];
    const baseline = this.workshop?.project.baselinePath ?? resolve(path ? dirname(path) : cwd, BASELINE_NAME);
    return [...new Set([...usual, baseline, ...(path ? await configFiles(path) : [])])];
  }
}

function blenderSettings({ blender, jobs, scripts, addons, limits, cacheDir }: Project): string {
  return digestOf([blender, jobs, scripts, addons, limits.jobSeconds, cacheDir]);
}
