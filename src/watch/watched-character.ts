import { existsSync } from "node:fs";
import { join } from "node:path";
import { buildAndReport, markUnbuilt } from "../build/build.js";
import { type Character, listSources, settingsPaths } from "../build/discover.js";
import { outline } from "../build/outline.js";
import { type Inputs, stampOf, stampsOf } from "../build/sources/inputs.js";
import { asFailure, type Workshop } from "../build/workshop.js";
import { type CharacterEntry, type FileEntry, filesOf } from "../format/manifest.js";

/** One character, with what its last build read. */
export class WatchedCharacter {
  /** Set while it is being built. */
  building?: Promise<void>;
  /** Absent if the last build did not get as far as reading sources. */
  inputs?: Inputs;
  #last?: { workshop: Workshop; path: string; settings: string; sources: string[]; sourceStamps: string };
  #published = false;

  constructor(public character: Character) {}

  /** `entry` is what the manifest has for it. */
  needsBuild(workshop: Workshop, entry: CharacterEntry | undefined): boolean {
    const { character, inputs } = this;
    const last = this.#last;
    if (last?.workshop !== workshop || last.path !== character.path) return true;
    const isThere = ({ path }: FileEntry): boolean => existsSync(join(workshop.project.outDir, path));
    if (this.#published && !(entry && filesOf(entry).every(isThere))) return true;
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
    this.#last = { workshop, path: character.path, settings, sources, sourceStamps: stampsOf(sources) };
    this.#published = false;
    this.inputs = undefined;
    const start = performance.now();
    let settingsAreGood = false;
    try {
      const loaded = await workshop.settingsOf(character);
      settingsAreGood = true;
      const attempt = await buildAndReport(workshop, character, loaded, { explain, outline: true });
      this.inputs = attempt.inputs;
      this.#published = "result" in attempt;
    } catch (thrown) {
      if (workshop.closed) return;
      const { diagnostics } = asFailure(thrown);
      // As in a build, a fault of the machine, such as no Blender, leaves out as it was.
      const stale =
        !settingsAreGood && (await markUnbuilt(workshop, character.id, [...diagnostics]).catch(() => false));
      workshop.emit({ event: "outlined", character: character.id, ...outline(workshop.project, character) });
      for (const diagnostic of diagnostics)
        workshop.emit({ event: "diagnostic", character: character.id, ...diagnostic });
      workshop.emit({ event: "failed", character: character.id, stale, ms: Math.round(performance.now() - start) });
    }
  }
}
