import { setMaxListeners } from "node:events";
import { existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { InputChanged } from "../blender/blenders.js";
import type { JobRunner } from "../blender/job-runner.js";
import type { SharedCache } from "../cache/shared-cache.js";
import { StepCache } from "../cache/step-cache.js";
import { Store } from "../cache/store.js";
import { trackProgress } from "../concurrency/progress.js";
import { type CharacterSettings, loadCharacterSettings } from "../config/character-settings.js";
import type { Project } from "../config/project.js";
import type { BeforeRead } from "../config/settings-files.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { ClipwrightError, type Fault } from "../diagnostics/failure.js";
import { GeneratedCode } from "../output/generated-code/generated-code.js";
import { Publisher } from "../output/publish/publisher.js";
import type { CompileRequest, PartialBuild } from "../pipeline/compile.js";
import { placeInGame } from "../pipeline/place-findings.js";
import { type CharacterLocation, findGaps, settingsPaths } from "../pipeline/sources/discovery/discover.js";
import { unreachable } from "../pipeline/sources/discovery/gaps.js";
import { type DigestMemo, InputFiles } from "../pipeline/sources/discovery/input-files.js";
import { needsBlender } from "../pipeline/sources/discovery/needs-blender.js";
import { asFailure, ofCharacter } from "./character-failure.js";
import type { Listener } from "./events.js";
import { openSharedCache } from "./open-shared-cache.js";
import { projectBlenders } from "./project-blenders.js";
import { judged } from "./verdict.js";

/** How some work on one character ended. */
export type Attempt<Result> = {
  diagnostics: Diagnostic[];
  partial: PartialBuild;
  inputFiles: InputFiles;
  cache: StepCache;
  /** How long Blender worked on it, on any machine. Waiting for a free Blender does not count. */
  blenderMs: number;
} & ({ result: Result } | { fault: Fault });

// A file that changes this often in a row is being written by something other than an artist.
const MOST_RESTARTS = 25;
const SETTLE_MS = 100;

/** What all of a project's characters share during one run: the Blenders, the cache and the output folder. */
export class BuildSession {
  readonly store: Store;
  readonly sharedCache?: SharedCache;
  readonly blenders: JobRunner;
  readonly publisher: Publisher;
  readonly generatedCode: GeneratedCode;
  readonly #memo: DigestMemo = new Map();
  readonly #stepCaches = new Map<string, StepCache>();
  /** The files that each running attempt has read. */
  readonly #running = new Map<AbortController, InputFiles>();

  closed = false;

  /** A session for `watching` keeps cache entries in memory, and allows for files that are still being written. */
  constructor(
    readonly project: Project,
    readonly emit: Listener,
    private readonly watching = false,
    blenders?: JobRunner,
    caches?: { store: Store; sharedCache: SharedCache },
  ) {
    this.store = caches?.store ?? new Store(project.cacheDir);
    this.sharedCache = caches?.sharedCache ?? openSharedCache(project, this.store, emit, watching);
    this.publisher = new Publisher(project.outDir, project.hashedNames);
    this.generatedCode = new GeneratedCode(project.generated, this.publisher);
    this.blenders = blenders ?? projectBlenders(project, this.store);
  }

  async settingsOf(character: CharacterLocation, beforeRead?: BeforeRead): Promise<CharacterSettings> {
    try {
      if (character.gaps?.length) throw unreachable(this.project.root, character.gaps);
      return await loadCharacterSettings(
        this.project,
        settingsPaths(this.project, character).find(existsSync),
        beforeRead,
      );
    } catch (thrown) {
      throw thrown instanceof ClipwrightError
        ? new ClipwrightError(thrown.fault, ofCharacter(character, thrown.diagnostics))
        : thrown;
    }
  }

  /** Does the work, and starts it again whenever an input changes meanwhile, so that the last save wins. */
  async attempt<Result>(
    character: CharacterLocation,
    settings: CharacterSettings,
    work: (request: CompileRequest, partial: PartialBuild) => Promise<Result>,
  ): Promise<Attempt<Result>> {
    const { project, blenders, emit } = this;
    const cache = this.#stepCaches.get(character.id) ?? new StepCache(this.store, character.id, this.sharedCache);
    if (this.watching) this.#stepCaches.set(character.id, cache);
    cache.begin();
    let blenderMs = 0;
    const onWorked = (ms: number): void => {
      blenderMs += ms;
    };

    for (let restarts = 0; ; restarts++) {
      const inputFiles = new InputFiles(this.#memo);
      const partial: PartialBuild = { findings: [] };
      const controller = new AbortController();
      const { signal } = controller;
      // Each waiting job listens to the signal.
      setMaxListeners(0, signal);
      this.#running.set(controller, inputFiles);
      const reports = trackProgress((state) => {
        if (!signal.aborted) emit({ event: "progress", character: character.id, ...state });
      });
      const request = {
        project,
        character,
        settings,
        tools: { cache, blenders, inputFiles, signal, onWorked, ...reports },
      };
      const ended = (more: readonly Diagnostic[] = []) => {
        const placed = [...partial.findings, ...more].map((finding) => placeInGame(finding, partial));
        const diagnostics = ofCharacter(character, judged(placed, request));
        return { diagnostics, partial, inputFiles, cache, blenderMs };
      };
      try {
        // A drive can be disconnected after the character was found, and its clips must not be treated as deleted.
        const gaps = findGaps(project, character);
        if (gaps.length > 0) throw unreachable(project.root, gaps);
        // A character that is new to the cache has enough work for two Blenders, unless a shared cache has its results.
        if (cache.isNew && !this.sharedCache && needsBlender(project, character, settings)) blenders.warm(2);
        const result = await work(request, partial);
        await cache.end();
        return { result, ...ended() };
      } catch (thrown) {
        if (this.closed) throw thrown;
        // A file that is being copied over the original is broken until the copy ends, so wait and see if it changes.
        if (this.watching && !(thrown instanceof InputChanged)) await setTimeout(SETTLE_MS);
        if ((thrown instanceof InputChanged || inputFiles.changedPath()) && restarts < MOST_RESTARTS) continue;
        const { fault, diagnostics } = asFailure(thrown);
        return { fault, ...ended(diagnostics) };
      } finally {
        this.#running.delete(controller);
        controller.abort();
        cache.abandon();
      }
    }
  }

  /** For work that is no build. It reports no progress, and leaves the record of the character's builds as it is. */
  requestAside(character: CharacterLocation, settings: CharacterSettings, signal: AbortSignal): CompileRequest {
    const { project, blenders } = this;
    const cache = new StepCache(this.store, character.id, this.sharedCache);
    const silent = { onWorked: () => {}, ...trackProgress(() => {}) };
    const tools = { cache, blenders, inputFiles: new InputFiles(this.#memo), signal, ...silent };
    return { project, character, settings, tools };
  }

  /** Stops the work of each attempt that has read a file that has since changed. Those attempts then start again. */
  cancelOutdated(): void {
    for (const [controller, inputFiles] of this.#running) {
      const path = inputFiles.changedPath();
      if (path !== undefined) controller.abort(new InputChanged(path));
    }
  }

  forget(id: string): void {
    this.#stepCaches.delete(id);
  }

  async close(): Promise<void> {
    this.closed = true;
    const closing = this.blenders.close();
    await this.sharedCache?.close();
    if (this.store.bytesWritten > 0) this.store.trim(this.project.cacheLimitBytes);
    await closing;
  }
}
