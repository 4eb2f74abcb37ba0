import { stampOf, stampsOf } from "../blender/file-stamp.js";
import { buildAndReport, markUnbuilt } from "../build/build.js";
import { type Character, listSources, settingsPaths } from "../build/discover.js";
import { isAboutGap } from "../build/gaps.js";
import { outline } from "../build/outline.js";
import type { Inputs } from "../build/sources/inputs.js";
import { asFailure, type Workshop } from "../build/workshop.js";
import type { CharacterEntry } from "../format/manifest.js";
import { writeAccessTo } from "./write-access.js";

/** One character, with what its last build read. */
export class WatchedCharacter {
  /** Set while it is being built. */
  building?: Promise<void>;
  /** Absent if the last build did not get as far as reading sources. */
  inputs?: Inputs;
  /** What its last build published. Absent if that failed. */
  published?: CharacterEntry;
  /** What the manifest had for it when its last build had failed without marking it stale. */
  leftBehind?: CharacterEntry;
  #last?: { workshop: Workshop; path: string; gaps: string; settings: string; sources: string[]; sourceStamps: string };
  /** The file in `out` that its last build could not replace. */
  #blocked?: { path: string; access: string };
  #metGap = false;

  constructor(public character: Character) {}

  /** Whether anything has changed that its last build read, or was stopped by. */
  needsBuild(workshop: Workshop): boolean {
    const { character, inputs } = this;
    const last = this.#last;
    if (last?.workshop !== workshop || last.path !== character.path) return true;
    if (last.gaps !== gapsOf(character)) return true;
    if (character.gaps?.length) return false;
    if (this.#metGap || (this.#blocked && this.#blocked.access !== writeAccessTo(this.#blocked.path))) return true;
    if (last.settings !== stampsOf(settingsPaths(workshop.project, character))) return true;
    return inputs
      ? inputs.changedPath() !== undefined || inputs.listingChanged() || inputs.searchChanged()
      : last.sourceStamps !== stampsOf(listSources(character));
  }

  hasLostSource(): boolean {
    return this.#last?.sources.some((path) => stampOf(path).stamp === "") ?? false;
  }

  async build(workshop: Workshop, explain: boolean | undefined): Promise<void> {
    const { character } = this;
    const sources = listSources(character);
    const settings = stampsOf(settingsPaths(workshop.project, character));
    const gaps = gapsOf(character);
    this.#last = { workshop, path: character.path, gaps, settings, sources, sourceStamps: stampsOf(sources) };
    const { publisher } = workshop;
    publisher.blockedBy.delete(character.id);
    this.published = undefined;
    this.leftBehind = undefined;
    this.#metGap = false;
    this.inputs = undefined;
    const start = performance.now();
    let settingsAreGood = false;
    let stale = false;
    try {
      const loaded = await workshop.settingsOf(character);
      settingsAreGood = true;
      const attempt = await buildAndReport(workshop, character, loaded, { explain, outline: true });
      stale = attempt.stale;
      this.inputs = attempt.inputs;
      this.#metGap = attempt.diagnostics.some(isAboutGap);
      if ("result" in attempt) this.published = publisher.published.get(character.id);
    } catch (thrown) {
      if (workshop.closed) return;
      const { diagnostics } = asFailure(thrown);
      // As in a build, a fault of the machine, such as no Blender, leaves out as it was.
      stale = !settingsAreGood && (await markUnbuilt(workshop, character.id, [...diagnostics]).catch(() => false));
      workshop.emit({ event: "outlined", character: character.id, ...outline(workshop.project, character) });
      for (const diagnostic of diagnostics)
        workshop.emit({ event: "diagnostic", character: character.id, ...diagnostic });
      workshop.emit({ event: "failed", character: character.id, stale, ms: Math.round(performance.now() - start) });
    }
    const path = publisher.blockedBy.get(character.id);
    this.#blocked = path === undefined ? undefined : { path, access: writeAccessTo(path) };
    if (this.published || stale) return;
    this.leftBehind = (await publisher.entries().catch(() => undefined))?.get(character.id);
  }
}

function gapsOf({ gaps = [] }: Character): string {
  return JSON.stringify(gaps);
}
