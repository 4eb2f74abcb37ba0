import type { RigNode } from "../../../clip/rig.js";
import type { CharacterSettings } from "../../../config/character-settings.js";
import type { ControllerSettings } from "../../../config/controller-schema.js";
import type { Diagnostic } from "../../../diagnostics/diagnostic.js";
import type { CharacterData } from "../../../format/character-data.js";
import type { ControllerData, DamageTiersData, ParameterData } from "../../../format/controller-data.js";
import type { ClipNames } from "../../../spec/names.js";
import { bakeBody } from "./bake-body.js";
import { BodyRig, type BodySettings } from "./bake-body-rig.js";
import { bakeLayer } from "./bake-layer.js";
import { Scope } from "./scope.js";

// The layers that use a trigger are stored as the bits of one 32-bit number.
const MOST_LAYERS = 32;

export type ControllerRules = Pick<CharacterSettings, "controller" | "placeOf"> & BodySettings;

/** Checks the character's controller against the rest of its data. Mistakes go into `findings`, as errors. */
export function bakeController(
  rules: ControllerRules,
  { data, names, nodes }: { data: CharacterData; names: ClipNames; nodes: readonly RigNode[] },
  findings: Diagnostic[],
): ControllerData | undefined {
  const { controller: settings, placeOf } = rules;
  if (!settings) return undefined;
  const scope = new Scope({ data, names, parameters: [], findings, placeOf });
  const { known } = scope;
  known.parameters = bakeParameters(scope.at("parameters"), settings);
  known.damageTiers = bakeTiers(scope.at("damageTiers"), settings);
  const layers = Object.entries(settings.layers ?? {}).map(([name, layer]) =>
    bakeLayer(scope.at("layers", name), name, layer),
  );
  if (layers.length === 0 || layers.length > MOST_LAYERS)
    scope.refuse(`has ${layers.length} layers.`, `Give it from 1 to ${MOST_LAYERS}.`);
  const body = bakeBody(scope, settings, new BodyRig(rules, nodes, scope), layers);
  return { parameters: known.parameters, layers, damageTiers: known.damageTiers, body };
}

function bakeParameters(scope: Scope, { parameters = {} }: ControllerSettings): ParameterData[] {
  return Object.entries(parameters).map(([name, written]) => {
    const {
      type,
      default: value,
      smoothSeconds,
      bufferSeconds,
    } = typeof written === "string" ? { type: written } : written;
    const fits = {
      float: typeof value === "number",
      int: Number.isInteger(value),
      bool: typeof value === "boolean",
      trigger: false,
    };
    if (value !== undefined && !fits[type])
      scope.at(name, "default").refuse(`does not fit a ${type}.`, "Correct or remove it.");
    if (smoothSeconds !== undefined && type !== "float")
      scope.at(name, "smoothSeconds").refuse("is only for a float.", "Remove it.");
    if (bufferSeconds !== undefined && type !== "trigger")
      scope.at(name, "bufferSeconds").refuse("is only for a trigger.", "Remove it.");
    return { name, type, default: Number(value ?? 0), smoothSeconds: smoothSeconds || undefined, bufferSeconds };
  });
}

function bakeTiers(scope: Scope, { damageTiers }: ControllerSettings): DamageTiersData | undefined {
  if (!damageTiers) return undefined;
  const { by, light, normal, hard, dramatic } = damageTiers;
  if (!(light < normal && normal < hard && hard < dramatic))
    scope.refuse("does not rise from light to dramatic.", "Give each tier a higher threshold than the one before.");
  return { parameter: scope.at("by").parameter(by, "float", "int"), thresholds: [light, normal, hard, dramatic] };
}
