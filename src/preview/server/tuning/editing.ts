import { type CharacterSettings, settingsFrom } from "../../../config/character-settings.js";
import { MergedSettings } from "../../../config/merged-settings.js";
import type { Project } from "../../../config/project.js";
import { SettingsDraft } from "../../../config/settings-draft.js";
import type { SettingsFile } from "../../../config/settings-files.js";
import { differences, type Path, valueAt, withValue } from "../../../config/yaml-edits.js";
import { list } from "../../../diagnostics/wording.js";
import type { CharacterData, StateData } from "../../../format/character-data.js";
import type { FrameRange } from "../../../format/state-windows.js";
import { Timing } from "../../../format/timing.js";
import { rangesOf } from "../../../spec/frame-ranges.js";
import type { During } from "../../../spec/schema.js";
import { isAttack, type State } from "../../../spec/state-table.js";
import { outdated } from "./refusal.js";

/** A character's settings files as they are on disk. Its own need not exist yet. */
export interface OnDisk {
  shared: SettingsFile[];
  own: Omit<SettingsFile, "yaml"> & { bytes?: Buffer };
}

/** One edit of a character's settings. It reads them as the build does, and changes only the character's own file. */
export class Editing {
  /** As they were before the edit. */
  readonly settings: CharacterSettings;
  readonly #draft: SettingsDraft;
  readonly #written: unknown;
  readonly #overridden = new Set<string>();

  /** `data` is what those settings were built to. */
  constructor(
    readonly project: Project,
    private readonly files: OnDisk,
    readonly data: CharacterData,
  ) {
    this.#draft = new SettingsDraft(files.own.bytes ?? Buffer.alloc(0), files.own.name, project.limits);
    const merged = this.#merged();
    this.#written = merged.data;
    this.settings = settingsFrom(project, merged);
  }

  /** What the designer must know before the edit is made. */
  get consequences(): string[] {
    const others = new Set(this.#draft.unshared.map((path) => path.slice(0, 2).join(".")));
    const shared = `An alias repeats this setting in ${list([...others], 6)}. It will be written out there, so that nothing else changes.`;
    return [...this.#overridden, ...(others.size > 0 ? [shared] : [])];
  }

  /** The file's new bytes. It throws if a build would refuse them. */
  finish(): Buffer {
    settingsFrom(this.project, this.#merged());
    return this.#draft.bytes;
  }

  /** `what` is a sentence that says where a value comes from, if that is not the character's own settings. */
  overrides(what: string): void {
    this.#overridden.add(what);
  }

  /** The setting as all the files give it. */
  written(path: Path): unknown {
    return valueAt(this.#written, path);
  }

  /** An undefined value removes the setting. */
  set(path: Path, value: unknown): void {
    const before = valueAt(this.#merged().data, path);
    for (const [at, part] of differences(before, value, path)) this.#setPart(at, part);
  }

  stateData(name: string): StateData {
    if (!Object.hasOwn(this.data.states, name)) throw outdated();
    return this.data.states[name];
  }

  /** An attack that only its markers declare is not in the table. */
  state(name: string): State {
    this.stateData(name);
    return this.settings.states.get(name) ?? { name, spec: { play: "tail" }, own: {} };
  }

  /** Where a state has that setting, or would get it. */
  pathOf(name: string, key: string): Path {
    const { paths = [] } = this.state(name);
    const section = isAttack(this.settings.states.get(name)) ? "attacks" : "states";
    return [
      ...(paths.findLast((path) => this.written([...path, key]) !== undefined) ?? paths.at(-1) ?? [section, name]),
      key,
    ];
  }

  rangesOf(name: string, during: During): FrameRange[] {
    const state = this.stateData(name);
    const timing = new Timing(state, this.data.clips[state.clip ?? ""]);
    return rangesOf(during, name, timing, [], { findings: [], placeOf: () => ({}) });
  }

  /** Files merge their maps by key, but a list is replaced whole. */
  #setPart(path: Path, value: unknown): void {
    const merged = this.#merged();
    const item = path.findIndex((step) => typeof step === "number");
    const whole = item < 0 ? path : path.slice(0, item);
    const inherited = valueAt(new MergedSettings(this.files.shared).data, whole);
    const isInherited = inherited !== undefined && valueAt(this.#draft.yaml.data, whole) === undefined;
    if (isInherited)
      this.overrides(`${whole.join(".")} comes from ${merged.placeOf(whole).file}, which stays as it is.`);
    if (isInherited && item >= 0)
      this.#draft.set(whole, withValue(valueAt(merged.data, whole), path.slice(item), value));
    else this.#draft.set(path, value === undefined && inherited !== undefined && item < 0 ? null : value);
  }

  #merged(): MergedSettings {
    return new MergedSettings([...this.files.shared, { ...this.files.own, yaml: this.#draft.yaml }]);
  }
}
