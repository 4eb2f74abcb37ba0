import type { CharacterSettings } from "../../../config/character-settings.js";
import type { AmountSettings } from "../../../config/controller-schema.js";
import { type Diagnostic, error, warning } from "../../../diagnostics/diagnostic.js";
import { list, suggester } from "../../../diagnostics/wording.js";
import type { CharacterData } from "../../../format/character-data.js";
import type { Amount, DamageTiersData, ParameterData } from "../../../format/controller-data.js";
import type { ClipNames } from "../../../spec/names.js";

/** What the names in a controller's settings can refer to. */
export interface Vocabulary {
  data: CharacterData;
  names: ClipNames;
  parameters: ParameterData[];
  damageTiers?: DamageTiersData;
  /** Every mistake is gathered, so that one build reports them all. */
  findings: Diagnostic[];
  placeOf: CharacterSettings["placeOf"];
}

// A layer looks up each of its transitions among all of its states, so each list of names is indexed once.
const lookups = new WeakMap<readonly string[], { indices: Map<string, number>; suggest(word: string): string }>();

/** A position in a controller's settings. A scope looks names up, and reports the names that are wrong. */
export class Scope {
  constructor(
    readonly known: Vocabulary,
    private readonly path: PropertyKey[] = ["controller"],
  ) {}

  at(...keys: PropertyKey[]): Scope {
    return new Scope(this.known, [...this.path, ...keys]);
  }

  /** `problem` continues a sentence that starts with the setting's name, as in "has no states." */
  refuse(problem: string, fix: string): void {
    this.known.findings.push(
      error("bad-controller", `${this.path.join(".")} ${problem}`, fix, this.known.placeOf(this.path)),
    );
  }

  warn(code: string, problem: string, fix: string): void {
    this.known.findings.push(warning(code, `${this.path.join(".")} ${problem}`, fix, this.known.placeOf(this.path)));
  }

  /** The index of `name` in `names`. If it is not there, this reports an error and returns -1. */
  indexIn(names: readonly string[], kind: string, name: string): number {
    const lookup = lookups.get(names) ?? {
      indices: new Map(names.map((each, index) => [each, index])),
      suggest: suggester(names),
    };
    lookups.set(names, lookup);
    const index = lookup.indices.get(name) ?? -1;
    if (index < 0) this.refuse(`names the ${kind} "${name}", and there is none.`, lookup.suggest(name));
    return index;
  }

  parameter(name: string, ...types: ParameterData["type"][]): number {
    const { parameters } = this.known;
    const index = this.indexIn(
      parameters.map((parameter) => parameter.name),
      "parameter",
      name,
    );
    if (index >= 0 && types.length > 0 && !types.includes(parameters[index].type))
      this.refuse(`names the ${parameters[index].type} "${name}".`, `Use a parameter of type ${list(types, 4, "or")}.`);
    return index;
  }

  /** Finds the clip of that name, or else the clip of the state of that name. Undefined if there is neither. */
  clip(written: string, kind: "additive" | "plain"): string | undefined {
    const { data, names } = this.known;
    const name = names.resolve(written);
    const ofState = Object.hasOwn(data.states, written) ? data.states[written].clip : null;
    const clip = Object.hasOwn(data.clips, name) ? name : (ofState ?? name);
    if (this.indexIn(Object.keys(data.clips), "clip", clip) < 0) return undefined;
    if (kind === "additive" && !data.clips[clip].additive)
      this.refuse(
        `names "${clip}", which is not additive.`,
        `Set clips.${clip}.additive, or derive an additive clip from it.`,
      );
    if (kind === "plain" && data.clips[clip].additive)
      this.refuse(`names "${clip}", which is additive.`, "Play it in a layer whose mode is additive, or as a posture.");
    return clip;
  }

  amount(amount: AmountSettings): Amount {
    if (typeof amount === "number") return amount;
    const { by, from, to } = typeof amount === "string" ? { by: amount, from: 0, to: 1 } : amount;
    if (from === to) this.refuse("has the same from and to.", "Give the value for a weight of 0, and that for 1.");
    return { parameter: this.parameter(by, "float", "int", "bool"), from, to };
  }
}
