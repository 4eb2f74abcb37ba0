import { buildAndReport } from "../build/build.js";
import { type Character, listSources, settingsPaths } from "../build/discover.js";
import { type Inputs, stampOf, stampsOf } from "../build/sources/inputs.js";
import { asFailure, type Workshop } from "../build/workshop.js";

/** One character, with what its last build read. */
export class WatchedCharacter {
  /** Set while it is being built. */
  building?: Promise<void>;
  /** Absent if the last build did not get as far as reading sources. */
  inputs?: Inputs;
  #last?: { workshop: Workshop; path: string; settings: string; sources: string[]; sourceStamps: string };
  #soughtAppeared = false;

  constructor(public character: Character) {}

  /** `names` are files that have just had events. */
  hear(names: ReadonlySet<string>): void {
    this.#soughtAppeared ||= [...(this.inputs?.soughtNames ?? [])].some((name) => names.has(name));
  }

  needsBuild(workshop: Workshop): boolean {
    const { character, inputs } = this;
    const last = this.#last;
    if (last?.workshop !== workshop || last.path !== character.path || this.#soughtAppeared) return true;
    if (last.settings !== stampsOf(settingsPaths(workshop.project, character))) return true;
    return inputs
      ? inputs.changedPath() !== undefined || inputs.listingChanged()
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
    this.#soughtAppeared = false;
    this.inputs = undefined;
    const start = performance.now();
    try {
      this.inputs = (await buildAndReport(workshop, character, await workshop.settingsOf(character), explain)).inputs;
    } catch (thrown) {
      if (workshop.closed) return;
      // Bad settings, or no Blender: nothing was built, and out is as it was.
      for (const diagnostic of asFailure(thrown).diagnostics)
        workshop.emit({ event: "diagnostic", character: character.id, ...diagnostic });
      workshop.emit({
        event: "failed",
        character: character.id,
        stale: false,
        ms: Math.round(performance.now() - start),
      });
    }
  }
}
