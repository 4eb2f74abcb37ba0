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
  /** True if the name matched only after a suffix such as `.001` was removed. */
  isCopy: boolean;
}

/** The names that come from a character and not from the spec. */
export interface OwnNames {
  /** The names of the clips that have settings. */
  configured?: readonly string[];
  /** The names of the character's actions, after the rename rules are applied. */
  actions?: readonly string[];
  /** Prefixes that may come before a clip's name, such as the character's name. */
  prefixes?: readonly string[];
}

/** Matches actions to the clips that a character's states ask for. */
export class ClipNames {
  readonly #spec: Spec;
  readonly #clips = new Map<string, string>();
  readonly #actions: ReadonlySet<string>;
  /** Actions that no state asks for, and that have settings under exactly their own name. */
  readonly #configuredActions: ReadonlySet<string>;
  readonly #prefix: RegExp;

  constructor(spec: Spec, table: StateTable, { configured = [], actions = [], prefixes = [] }: OwnNames) {
    this.#spec = spec;
    const states = [...table.values()];
    // Earlier entries win, so a clip's real name is never mistaken for another clip's alias or aerial version.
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

  /** The clip that a name in the settings refers to. */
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

  /** For an action that matched nothing, finds a `wanted` clip with nearly the same name. */
  nearMiss(action: string, wanted: (clip: string) => boolean): string | undefined {
    const keys = [...this.#clips].filter(([, clip]) => wanted(clip)).map(([key]) => key);
    const near = this.#readings(action.replace(COPY_SUFFIX, "")).map((reading) =>
      nearest(nameKey(reading, this.#spec), keys),
    );
    return this.#clips.get(near.find((key) => key !== undefined) ?? "");
  }

  /** The settings for one action do not capture another action that only has a similar name. */
  #clipFor(name: string, reading: string): string | undefined {
    const clip = this.#clips.get(nameKey(reading, this.#spec));
    if (clip === undefined || clip === name) return clip;
    return this.#actions.has(name) && this.#configuredActions.has(clip) ? undefined : clip;
  }

  #add(name: string, clip: string): void {
    const key = nameKey(name, this.#spec);
    if (!this.#clips.has(key)) this.#clips.set(key, clip);
  }

  /**
   * The ways to read a name: as it is, then with more and more prefixes removed, each with and without a loop suffix.
   */
  #readings(name: string): string[] {
    // Importers make names such as `Armature|Walk`, and sometimes add a layer, as in `Armature|Walk|Layer`.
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
