import { nearest } from "../diagnostics/wording.js";
import { nameKey } from "./name-key.js";
import type { Spec } from "./schema.js";
import type { State, StateTable } from "./state-table.js";
import { escapeRegExp } from "./wildcards.js";

export const AIR_SUFFIX = "_Air";
export const LOOP_SUFFIX = /[-_ ](loop|cycle)$/i;
const COPY_SUFFIX = /\.\d{3,}$/;
const USUAL_PREFIXES = ["AN", "A", "AS", "Anim", "Animation", "Act", "Action"];

export interface NameMatch {
  clip: string;
  /** The name matched only without a suffix such as `.001`. */
  isCopy: boolean;
}

/** The names that a character brings. */
export interface OwnNames {
  /** Of the clips that have settings. */
  configured?: readonly string[];
  /** Of its actions, after the rules that rename them. */
  actions?: readonly string[];
  /** What may stand before a clip's name, such as the character's. */
  prefixes?: readonly string[];
}

/** Matches actions to the clips that a character's states ask for. */
export class ClipNames {
  readonly #spec: Spec;
  readonly #clips = new Map<string, string>();
  readonly #actions: ReadonlySet<string>;
  /** Actions that no state asks for, and that have settings under their very name. */
  readonly #configuredActions: ReadonlySet<string>;
  readonly #prefix: RegExp;

  constructor(spec: Spec, table: StateTable, { configured = [], actions = [], prefixes = [] }: OwnNames) {
    this.#spec = spec;
    const states = [...table.values()];
    // Earlier entries win, so a real name is never taken for another's alias or aerial version.
    for (const state of states) this.#add(defaultClip(state), defaultClip(state));
    for (const state of states) {
      for (const alias of [state.name, ...(state.spec.aliases ?? [])]) this.#add(alias, defaultClip(state));
    }
    for (const name of states.flatMap(({ spec, own }) => [own.clip, own.air, own.landing, spec.air, spec.landing])) {
      if (name !== undefined) this.#add(name, name);
    }
    this.#actions = new Set(actions);
    this.#configuredActions = new Set(
      configured.filter((name) => this.#actions.has(name) && !this.#clips.has(nameKey(name, spec))),
    );
    for (const name of configured) this.#add(name, name);
    for (const [key, clip] of [...this.#clips]) this.#add(key + AIR_SUFFIX, clip + AIR_SUFFIX);

    const spellings = [...USUAL_PREFIXES, ...prefixes].map(words).filter((parts) => parts.length > 0);
    const patterns = spellings.map((parts) => parts.map(escapeRegExp).join("[^\\p{L}\\p{N}]*"));
    this.#prefix = new RegExp(`^(?:${patterns.sort((a, b) => b.length - a.length).join("|")})`, "iu");
  }

  /** The clip that a name in settings means. */
  resolve(name: string): string {
    return this.#clipFor(name, name) ?? name;
  }

  match(action: string): NameMatch | undefined {
    for (const name of new Set([action, action.replace(COPY_SUFFIX, "")])) {
      for (const reading of this.#readings(name)) {
        const clip = this.#clipFor(action, reading);
        if (clip !== undefined) return { clip, isCopy: name !== action };
      }
    }
    return undefined;
  }

  /** The clip among `wanted` that an unmatched action's name is nearly. */
  nearMiss(action: string, wanted: (clip: string) => boolean): string | undefined {
    const keys = [...this.#clips].filter(([, clip]) => wanted(clip)).map(([key]) => key);
    const near = this.#readings(action.replace(COPY_SUFFIX, "")).map((reading) =>
      nearest(nameKey(reading, this.#spec), keys),
    );
    return this.#clips.get(near.find((key) => key !== undefined) ?? "");
  }

  /** Settings for one action do not draw in another that is only named like it. */
  #clipFor(name: string, reading: string): string | undefined {
    const clip = this.#clips.get(nameKey(reading, this.#spec));
    if (clip === undefined || clip === name) return clip;
    return this.#actions.has(name) && this.#configuredActions.has(clip) ? undefined : clip;
  }

  #add(name: string, clip: string): void {
    const key = nameKey(name, this.#spec);
    if (!this.#clips.has(key)) this.#clips.set(key, clip);
  }

  /** The name as it is, then with ever more of its prefixes taken off, each with and without a loop suffix. */
  #readings(name: string): string[] {
    // Importers put the armature before a bar, and sometimes a layer after another.
    const readings = [name, ...(name.includes("|") ? name.split("|").slice(1) : [])];
    for (const reading of readings) {
      const rest = reading.replace(this.#prefix, "");
      if (rest !== reading && /^[^\p{Ll}\p{N}]/u.test(rest)) readings.push(rest.replace(/^[^\p{L}\p{N}]+/u, ""));
    }
    return readings.flatMap((reading) => [reading, reading.replace(LOOP_SUFFIX, "")]);
  }
}

/** The clip that a state plays unless its character says otherwise. */
export function defaultClip(state: State): string {
  return state.spec.clip ?? state.name;
}

export function words(name: string): string[] {
  return name.split(/[^\p{L}\p{N}]+|(?<=\p{Ll})(?=\p{Lu})/u).filter(Boolean);
}
