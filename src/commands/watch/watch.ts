import { basename, dirname, resolve } from "node:path";
import { isInside } from "../../config/paths.js";
import type { Project } from "../../config/project.js";
import { EXIT_STATUS } from "../../diagnostics/failure.js";
import { findCharacters, type Roster } from "../../pipeline/sources/discovery/discover.js";
import { needsBlender } from "../../pipeline/sources/discovery/needs-blender.js";
import type { BuildSession } from "../../session/build-session.js";
import { asFailure } from "../../session/character-failure.js";
import type { RunOptions } from "../../session/each-character.js";
import type { ExitStatus, Listener } from "../../session/events.js";
import { assertNotAllGone, withPublished } from "../../session/roster.js";
import { prepareOutput } from "../build.js";
import { ChangeTrigger } from "./change-trigger.js";
import { type IdleWatch, Inquiries, type Inquiry } from "./inquiries.js";
import { Rehearsals } from "./rehearsals.js";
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
  /** @internal Works something out from a character's sources, between builds. */
  ask<Answer>(character: string, inquiry: Inquiry<Answer>): Promise<Answer>;
}

// Version control and sync tools remove a file before they put its new version in place.
const VANISHED_MS = 600;
const WARM_WORKERS = 2;

/** Builds, then rebuilds whatever a save changes. A bad save or a broken config does not end the watch. */
export async function watch(options: WatchOptions = {}): Promise<Watcher> {
  const session = new WatchSession(options, options.onEvent ?? (() => {}));
  return {
    ended: session.ended,
    close: () => session.close(0),
    project: () => session.project,
    ask: (character, inquiry) => session.inquiries.ask(character, inquiry),
  };
}

class WatchSession {
  readonly ended: Promise<ExitStatus>;
  readonly inquiries = new Inquiries(() => this.#whenIdle());
  readonly #project: WatchedProject;
  readonly #trigger: ChangeTrigger;
  readonly #characters = new Map<string, WatchedCharacter>();
  readonly #rehearsals = new Rehearsals();
  #end: (status: ExitStatus) => void = () => {};
  #closing?: Promise<void>;
  #looking = Promise.resolve();
  #lookQueued = false;
  #prepared?: string;
  #preparedBy?: BuildSession;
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
    this.#trigger = new ChangeTrigger(
      () => {
        // This cannot wait for `#look`, which may itself be waiting for a build.
        this.#project.session?.cancelOutdated();
        this.#lookSoon();
      },
      (path) => this.#isIgnored(path),
    );
    this.#lookSoon();
  }

  get project(): Project | undefined {
    return this.#project.session?.project;
  }

  close(status: ExitStatus): Promise<void> {
    this.#closing ??= (async () => {
      this.inquiries.stop();
      await Promise.all([this.#trigger.close(), this.#project.session?.close()]);
      await Promise.all([this.#looking, this.#idle()]);
      // A reload that was still running may have opened another session.
      await this.#project.session?.close();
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
      const { session } = this.#project;
      if (session && !this.#closing) await this.#look(session).catch((thrown) => this.#report(thrown, true));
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
    for (const file of this.#project.files) this.#trigger.add(dirname(file), "shallow");
  }

  /** Compares the files with what was last built, and starts the builds that are due. */
  async #look(session: BuildSession): Promise<void> {
    const { project, publisher } = session;
    const found = findCharacters(project, this.options.paths ?? []);
    const listed = await publisher.entries();
    const roster = withPublished(found, listed);
    // An empty project gets a Blender too, since its first character is most likely a .blend file.
    const usesBlender = () =>
      roster.characters.length === 0 || roster.characters.some((each) => needsBlender(project, each));
    if (this.#preparedBy !== session && usesBlender()) session.blenders.warm(WARM_WORKERS);
    if (roster.complete) this.#trigger.add(project.charactersDir, "deep");
    for (const { folder, isFolder } of roster.characters) {
      if (!roster.complete || !isInside(project.charactersDir, folder))
        this.#trigger.add(folder, isFolder ? "deep" : "shallow");
    }
    if (this.#awaitsVanished(roster)) return;
    try {
      assertNotAllGone(project, roster, listed);
    } catch (thrown) {
      // The drive may be connected later, or a new character may be saved, so this failure does not end the watch.
      this.#prepared = undefined;
      return this.#report(thrown, false);
    }
    await this.#adopt(session, roster);
    if (this.#output?.session !== session) this.#output = new WatchedOutput(session);
    const output = this.#output;

    for (const watched of this.#characters.values()) {
      if (!this.#hasRoom(session)) break;
      if (watched.building || !watched.needsBuild(session)) continue;
      output.noteSave(watched);
      this.#build(watched, output);
    }
    // Saves come before repairs, since someone is waiting for them. `#look` runs again after each build.
    if (this.#building().length === 0) await this.#repair(output, roster);
    else this.#problem = "";
    if (this.#building().length === 0 && !this.#closing) this.#rehearsals.start(session.blenders);
  }

  /** Undoes the changes that people or other programs have made to the output. */
  async #repair(output: WatchedOutput, roster: Roster): Promise<void> {
    const { publisher } = output.session;
    await publisher.recover();
    await output.removeStrays(roster);
    const entries = await publisher.entries();
    this.#problem = "";
    for (const [id, watched] of this.#characters) {
      if (!this.#hasRoom(output.session)) break;
      if ((await output.needsRebuild(watched, entries.get(id))) && !this.#closing) this.#build(watched, output);
      // Reading a large output must not delay a save. The next `#look` reuses the digests that were read so far.
      if (this.#lookQueued) return;
    }
    if (this.#building().length === 0 && !this.#closing)
      await output.repairGeneratedCode().catch((thrown) => this.#report(thrown, false));
  }

  #build(watched: WatchedCharacter, output: WatchedOutput): void {
    if (this.#announced) this.#rehearsals.stop();
    this.inquiries.stop();
    watched.building = watched
      .build(output.session, this.options.explain)
      .then(() => output.noteBuilt(watched))
      .finally(() => {
        watched.building = undefined;
      })
      .then(() => this.#afterBuild(output.session, watched))
      .catch((thrown) => this.#report(thrown, false));
  }

  #afterBuild(session: BuildSession, { folders, rehearsal }: WatchedCharacter): void {
    if (this.#closing) return;
    this.#rehearsals.offer(rehearsal);
    const { project } = session;
    for (const folder of folders) if (!isInside(project.charactersDir, folder)) this.#trigger.add(folder, "shallow");
    session.store.trimIfGrown(project.cacheLimitBytes);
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
  async #adopt(session: BuildSession, roster: Roster): Promise<void> {
    const ids = roster.characters.map(({ id }) => id);
    for (const [id, watched] of this.#characters) {
      if (ids.includes(id)) continue;
      await watched.building;
      this.#characters.delete(id);
      session.forget(id);
    }
    for (const character of roster.characters) {
      const watched = this.#characters.get(character.id) ?? new WatchedCharacter(character);
      this.#characters.set(character.id, Object.assign(watched, { character }));
    }
    if (this.#preparedBy === session && this.#prepared === ids.join("/")) return;
    await prepareOutput(session, roster);
    [this.#preparedBy, this.#prepared] = [session, ids.join("/")];
    this.emit({ event: "started", characters: ids });
  }

  /**
   * Reports a problem once, however often it is met. A problem that is there from the start ends the watch, unless the
   * problem is in the config.
   */
  #report(thrown: unknown, endsAtStart: boolean): void {
    const { fault, diagnostics, message } = asFailure(thrown);
    if (this.#closing || message === this.#problem) return;
    this.#problem = message;
    // Once a fault in the roster is fixed, `started` is sent again, which tells listeners that the fault is gone.
    if (endsAtStart) this.#prepared = undefined;
    for (const diagnostic of diagnostics) this.emit({ event: "diagnostic", ...diagnostic });
    if (endsAtStart && !this.#announced && !this.#preparedBy) void this.close(EXIT_STATUS[fault]);
  }

  #hasRoom({ project }: BuildSession): boolean {
    return !this.#closing && this.#building().length <= project.jobs;
  }

  #building(): Promise<void>[] {
    return [...this.#characters.values()].flatMap(({ building }) => building ?? []);
  }

  #idle(): Promise<unknown> {
    return Promise.all(this.#building());
  }

  async #whenIdle(): Promise<IdleWatch> {
    do await Promise.all([this.#looking, this.#idle()]);
    while (this.#building().length > 0);
    const { session } = this.#project;
    if (this.#closing) throw new Error("The watch has stopped.");
    if (!session) throw new Error("The config has not loaded. Correct its errors first.");
    return { session, characters: this.#characters };
  }

  #isIgnored(path: string): boolean {
    const { outDir, cacheDir } = this.project ?? {};
    return ["node_modules", ".git"].includes(basename(path)) || [outDir, cacheDir].includes(resolve(path));
  }
}
