import { basename, dirname, resolve } from "node:path";
import { prepareOutput } from "../build/build.js";
import { findCharacters, type Roster } from "../build/discover.js";
import type { RunOptions } from "../build/each-character.js";
import type { ExitStatus, Listener } from "../build/events.js";
import { assertNotAllGone, withPublished } from "../build/roster.js";
import { asFailure, type Workshop } from "../build/workshop.js";
import { isInside } from "../config/paths.js";
import type { Project } from "../config/project.js";
import { EXIT_STATUS } from "../diagnostics/failure.js";
import { Alarm } from "./alarm.js";
import { WatchedCharacter } from "./watched-character.js";
import { WatchedOutput } from "./watched-output.js";
import { WatchedProject } from "./watched-project.js";

export interface WatchOptions extends RunOptions {}

export interface Watcher {
  /** Settles after `close`, or at once if there is no Blender or nothing to watch. */
  readonly ended: Promise<ExitStatus>;
  /** Stops watching, and ends every Blender. */
  close(): Promise<void>;
  /** @internal The last config that loaded. */
  project(): Project | undefined;
}

// Version control and sync tools take a file away before they put its new version in place.
const VANISHED_MS = 600;
const WARM_WORKERS = 2;

/** Builds, then rebuilds whatever a save changes. No bad save or broken config ends it. */
export async function watch(options: WatchOptions = {}): Promise<Watcher> {
  const session = new WatchSession(options, options.onEvent ?? (() => {}));
  return { ended: session.ended, close: () => session.close(0), project: () => session.project };
}

class WatchSession {
  readonly ended: Promise<ExitStatus>;
  readonly #project: WatchedProject;
  readonly #alarm: Alarm;
  readonly #characters = new Map<string, WatchedCharacter>();
  #end: (status: ExitStatus) => void = () => {};
  #closing?: Promise<void>;
  #looking = Promise.resolve();
  #lookQueued = false;
  #prepared?: string;
  #preparedBy?: Workshop;
  #output?: WatchedOutput;
  #vanishedAt?: number;
  #problem = "";
  #announced = false;

  constructor(
    private readonly options: WatchOptions,
    private readonly emit: Listener,
  ) {
    this.ended = new Promise((end) => {
      this.#end = end;
    });
    this.#project = new WatchedProject(options, emit);
    this.#alarm = new Alarm(
      () => this.#lookSoon(),
      (path) => this.#isIgnored(path),
    );
    this.#lookSoon();
  }

  get project(): Project | undefined {
    return this.#project.workshop?.project;
  }

  close(status: ExitStatus): Promise<void> {
    this.#closing ??= (async () => {
      await Promise.all([this.#alarm.close(), this.#project.workshop?.close()]);
      await Promise.all([this.#looking, this.#idle()]);
      // A reload that was under way may have opened another.
      await this.#project.workshop?.close();
      this.#end(status);
    })();
    return this.#closing;
  }

  #lookSoon(): void {
    if (this.#lookQueued || this.#closing) return;
    this.#lookQueued = true;
    this.#looking = this.#looking.then(async () => {
      this.#lookQueued = false;
      if (await this.#project.hasChanged()) await this.#reload();
      const { workshop } = this.#project;
      if (workshop && !this.#closing) await this.#look(workshop).catch((thrown) => this.#report(thrown, true));
      if (!this.#announced && !this.#closing && !this.#lookQueued && this.#building().length === 0) {
        this.#announced = true;
        this.emit({ event: "watching" });
      }
    });
  }

  async #reload(): Promise<void> {
    this.#problem = "";
    await this.#project.reload(() => this.#idle()).catch((thrown) => this.#report(thrown, false));
    if (this.#closing) return;
    for (const file of this.#project.files) this.#alarm.add(dirname(file), "shallow");
  }

  /** Compares the files with what was last built, and starts the builds that are due. */
  async #look(workshop: Workshop): Promise<void> {
    const { project, publisher } = workshop;
    const found = findCharacters(project, this.options.paths ?? []);
    const listed = await publisher.entries();
    const roster = withPublished(found, listed);
    if (this.#preparedBy !== workshop) workshop.blenders.warm(WARM_WORKERS);
    if (roster.complete) this.#alarm.add(project.charactersDir, "deep");
    for (const { folder, isFolder } of roster.characters) {
      if (!roster.complete || !isInside(project.charactersDir, folder))
        this.#alarm.add(folder, isFolder ? "deep" : "shallow");
    }
    if (this.#awaitsVanished(roster)) return;
    try {
      assertNotAllGone(project, roster, listed);
    } catch (thrown) {
      // The drive may be connected later, or a new character saved, so this ends no watch.
      this.#prepared = undefined;
      return this.#report(thrown, false);
    }
    await this.#adopt(workshop, roster);
    if (this.#output?.workshop !== workshop) this.#output = new WatchedOutput(workshop);
    const output = this.#output;

    for (const watched of this.#characters.values()) {
      if (!this.#hasRoom(workshop)) break;
      if (watched.building || !watched.needsBuild(workshop)) continue;
      output.noteSave(watched);
      this.#build(watched, output);
    }
    // Saves come first, since someone is waiting for them. The end of each build brings another look.
    if (this.#building().length === 0) await this.#repair(output, roster);
    else this.#problem = "";
  }

  /** Undoes what others have done to the output. */
  async #repair(output: WatchedOutput, roster: Roster): Promise<void> {
    const { publisher } = output.workshop;
    await publisher.recover();
    await output.removeStrays(roster);
    const entries = await publisher.entries();
    this.#problem = "";
    for (const [id, watched] of this.#characters) {
      if (!this.#hasRoom(output.workshop)) break;
      if ((await output.needsRebuild(watched, entries.get(id))) && !this.#closing) this.#build(watched, output);
      // Reading a large output must not hold up a save. The next look goes on from what this one has read.
      if (this.#lookQueued) return;
    }
    if (this.#building().length === 0 && !this.#closing)
      await output.repairGeneratedCode().catch((thrown) => this.#report(thrown, false));
  }

  #build(watched: WatchedCharacter, output: WatchedOutput): void {
    watched.building = watched
      .build(output.workshop, this.options.explain)
      .then(() => output.noteBuilt(watched))
      .finally(() => {
        watched.building = undefined;
      })
      .then(() => this.#afterBuild(output.workshop, watched))
      .catch((thrown) => this.#report(thrown, false));
  }

  #afterBuild(workshop: Workshop, { inputs }: WatchedCharacter): void {
    if (this.#closing) return;
    const { project } = workshop;
    for (const folder of inputs?.folders ?? [])
      if (!isInside(project.charactersDir, folder)) this.#alarm.add(folder, "shallow");
    workshop.store.trimIfGrown(project.cacheLimitBytes);
    this.#lookSoon();
  }

  #awaitsVanished({ characters }: Roster): boolean {
    const ids = new Set(characters.map(({ id }) => id));
    const vanished = [...this.#characters].some(
      ([id, watched]) => !ids.has(id) || (!watched.building && watched.hasLostSource()),
    );
    if (vanished && this.#vanishedAt === undefined) setTimeout(() => this.#lookSoon(), VANISHED_MS + 10).unref();
    this.#vanishedAt = vanished ? (this.#vanishedAt ?? performance.now()) : undefined;
    return this.#vanishedAt !== undefined && performance.now() - this.#vanishedAt < VANISHED_MS;
  }

  /** Follows characters being added, renamed and removed. */
  async #adopt(workshop: Workshop, roster: Roster): Promise<void> {
    const ids = roster.characters.map(({ id }) => id);
    for (const [id, watched] of this.#characters) {
      if (ids.includes(id)) continue;
      await watched.building;
      this.#characters.delete(id);
      workshop.forget(id);
    }
    for (const character of roster.characters) {
      const watched = this.#characters.get(character.id) ?? new WatchedCharacter(character);
      this.#characters.set(character.id, Object.assign(watched, { character }));
    }
    if (this.#preparedBy === workshop && this.#prepared === ids.join("/")) return;
    await prepareOutput(workshop, roster);
    [this.#preparedBy, this.#prepared] = [workshop, ids.join("/")];
    this.emit({ event: "started", characters: ids });
  }

  /** Says a problem once, however often it is met. One that is there from the start, and not in the config, ends the watch. */
  #report(thrown: unknown, endsAtStart: boolean): void {
    const { fault, diagnostics, message } = asFailure(thrown);
    if (this.#closing || message === this.#problem) return;
    this.#problem = message;
    // Getting past a fault in the roster is a new start, which tells listeners that the fault is gone.
    if (endsAtStart) this.#prepared = undefined;
    for (const diagnostic of diagnostics) this.emit({ event: "diagnostic", ...diagnostic });
    if (endsAtStart && !this.#announced && !this.#preparedBy) void this.close(EXIT_STATUS[fault]);
  }

  #hasRoom({ project }: Workshop): boolean {
    return !this.#closing && this.#building().length <= project.jobs;
  }

  #building(): Promise<void>[] {
    return [...this.#characters.values()].flatMap(({ building }) => building ?? []);
  }

  #idle(): Promise<unknown> {
    return Promise.all(this.#building());
  }

  #isIgnored(path: string): boolean {
    const { outDir, cacheDir } = this.project ?? {};
    return ["node_modules", ".git"].includes(basename(path)) || [outDir, cacheDir].includes(resolve(path));
  }
}
