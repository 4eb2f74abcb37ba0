import { dirname } from "node:path";
import { stampOf, stampsOf } from "../../blender/file-stamp.js";
import type { CharacterSettings } from "../../config/character-settings.js";
import type { CharacterEntry } from "../../format/manifest.js";
import type { LastFit } from "../../pipeline/bundle/bundle-inputs.js";
import type { Rehearsal } from "../../pipeline/sources/common/source.js";
import { type CharacterLocation, listSources, settingsPaths } from "../../pipeline/sources/discovery/discover.js";
import { isAboutGap } from "../../pipeline/sources/discovery/gaps.js";
import type { InputFiles } from "../../pipeline/sources/discovery/input-files.js";
import type { BuildSession } from "../../session/build-session.js";
import { asFailure } from "../../session/character-failure.js";
import { outline } from "../../session/outline.js";
import { buildAndReport, markUnbuilt } from "../build.js";
import { writeAccessTo } from "./write-access.js";

/** One character, with what its last build read. */
export class WatchedCharacter {
  /** Set while the character is being built. */
  building?: Promise<void>;
  /** Absent if the last build did not get as far as reading sources. */
  inputs?: InputFiles;
  /** The entry that the last build published. Absent if that build failed. */
  published?: CharacterEntry;
  /** The character's entry in the manifest, if the last build failed without marking the entry stale. */
  leftBehind?: CharacterEntry;
  /** Absent if the last build did not get as far as planning, or if only settings had changed. */
  rehearsal?: Rehearsal;
  #last?: {
    session: BuildSession;
    path: string;
    gaps: string;
    sources: string[];
    sourceStamps: string;
  };
  /** The settings files that the last build read or looked for, each with its stamp from before it was read. */
  readonly #settingsStamps = new Map<string, string>();
  /** The file in `out` that the last build could not replace. */
  #blocked?: { path: string; access: string };
  #metGap = false;
  #lastFit?: LastFit;

  constructor(public character: CharacterLocation) {}

  /** The folders in which a change could matter. */
  get folders(): string[] {
    return [...[...this.#settingsStamps.keys()].map((path) => dirname(path)), ...(this.inputs?.folders ?? [])];
  }

  /** Whether anything has changed that the last build read, or that stopped the last build. */
  needsBuild(session: BuildSession): boolean {
    const { character, inputs } = this;
    const last = this.#last;
    if (last?.session !== session || last.path !== character.path) return true;
    if (last.gaps !== gapsOf(character)) return true;
    if (character.gaps?.length) return false;
    if (this.#metGap || (this.#blocked && this.#blocked.access !== writeAccessTo(this.#blocked.path))) return true;
    if ([...this.#settingsStamps].some(([path, stamp]) => stampOf(path).stamp !== stamp)) return true;
    return inputs
      ? inputs.changedPath() !== undefined || inputs.listingChanged() || inputs.searchChanged()
      : last.sourceStamps !== stampsOf(listSources(character));
  }

  hasLostSource(): boolean {
    return this.#last?.sources.some((path) => stampOf(path).stamp === "") ?? false;
  }

  async build(session: BuildSession, explain: boolean | undefined): Promise<void> {
    const { character } = this;
    const sources = listSources(character);
    this.#settingsStamps.clear();
    for (const path of settingsPaths(session.project, character)) this.#noteSettings(path);
    const gaps = gapsOf(character);
    const wasSaved = this.inputs === undefined || this.inputs.changedPath() !== undefined;
    this.#last = { session, path: character.path, gaps, sources, sourceStamps: stampsOf(sources) };
    const { publisher } = session;
    publisher.blockedBy.delete(character.id);
    this.published = undefined;
    this.leftBehind = undefined;
    this.#metGap = false;
    this.inputs = undefined;
    this.rehearsal = undefined;
    const start = performance.now();
    let settingsAreGood = false;
    let stale = false;
    try {
      const loaded = await session.settingsOf(character, (path) => this.#noteSettings(path));
      settingsAreGood = true;
      const attempt = await this.#buildPastDrafts(session, loaded, explain);
      stale = attempt.stale;
      this.inputs = attempt.inputFiles;
      if (wasSaved) this.rehearsal = attempt.partial.source?.rehearsal?.();
      this.#metGap = attempt.diagnostics.some(isAboutGap);
      if ("result" in attempt) this.published = publisher.published.get(character.id);
    } catch (thrown) {
      if (session.closed) return;
      const { diagnostics } = asFailure(thrown);
      // As in a build, a fault of the machine, such as a missing Blender, leaves `out` unchanged.
      stale = !settingsAreGood && (await markUnbuilt(session, character.id, [...diagnostics]).catch(() => false));
      session.emit({ event: "outlined", character: character.id, ...outline(session.project, character) });
      for (const diagnostic of diagnostics)
        session.emit({ event: "diagnostic", character: character.id, ...diagnostic });
      session.emit({ event: "failed", character: character.id, stale, ms: Math.round(performance.now() - start) });
    }
    const path = publisher.blockedBy.get(character.id);
    this.#blocked = path === undefined ? undefined : { path, access: writeAccessTo(path) };
    if (this.published || stale) return;
    this.leftBehind = (await publisher.entries().catch(() => undefined))?.get(character.id);
  }

  #noteSettings(path: string): void {
    if (!this.#settingsStamps.has(path)) this.#settingsStamps.set(path, stampOf(path).stamp);
  }

  /** Each save may first get a draft. The build that follows a draft is final, unless there is another save meanwhile. */
  async #buildPastDrafts(session: BuildSession, settings: CharacterSettings, explain: boolean | undefined) {
    let drafted: InputFiles | undefined;
    const draftFrom = () => (drafted && drafted.changedPath() === undefined ? undefined : this.#lastFit);
    for (;;) {
      const attempt = await buildAndReport(session, this.character, settings, { explain, outline: true, draftFrom });
      if (!("result" in attempt)) return attempt;
      this.#lastFit = attempt.partial.lastFit;
      if (!attempt.result.draft) return attempt;
      drafted = attempt.inputFiles;
    }
  }
}

function gapsOf({ gaps = [] }: CharacterLocation): string {
  return JSON.stringify(gaps);
}
