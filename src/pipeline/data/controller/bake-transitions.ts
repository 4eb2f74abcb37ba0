import type { ComboSettings, TransitionSettings } from "../../../config/controller-schema.js";
import {
  type ComboData,
  type ConditionData,
  DAMAGE_TIERS,
  type FadeData,
  type TransitionData,
} from "../../../format/controller-data.js";
import type { Scope } from "./scope.js";

const FADE_SECONDS = 0.15;
const CONDITION = /^\s*(?:(?<not>not)\s+)?(?<name>[\p{L}\p{N}_]+)\s*(?:(?<is>[=!<>]=|[<>])\s*(?<value>\S+))?\s*$/u;

export function bakeTransitions(
  scope: Scope,
  transitions: readonly TransitionSettings[],
  states: string[],
): TransitionData[] {
  return transitions.map((transition, index) => {
    const own = scope.at(index);
    const when = [transition.when ?? []].flat().flatMap((text) => bakeCondition(own.at("when"), text));
    return {
      to: own.at("to").indexIn(states, "state", transition.to),
      when,
      exitTime: transition.exitTime ?? (when.length === 0 ? 1 : undefined),
      ...bakeFade(own, transition),
    };
  });
}

export function bakeCombo(scope: Scope, combo: ComboSettings, states: string[], start: number): ComboData {
  const { window = "recovery", bufferSeconds = 0.3, resetSeconds = 0.5 } = combo;
  return {
    on: scope.at("on").parameter(combo.on, "trigger"),
    from: combo.from?.map((name) => scope.at("from").indexIn(states, "state", name)) ?? [start],
    chain: combo.chain.map((name) => scope.at("chain").indexIn(states, "state", name)),
    window,
    bufferSeconds,
    resetSeconds,
    ...bakeFade(scope, combo),
  };
}

function bakeFade(scope: Scope, fade: ComboSettings | TransitionSettings): FadeData {
  const { seconds, share, inertial, keepPhase, interruptedBy } = fade;
  if (seconds !== undefined && share !== undefined) scope.refuse("has both seconds and share.", "Keep one.");
  if (inertial && (interruptedBy ?? "destination") !== "destination")
    scope
      .at("interruptedBy")
      .refuse("has no effect, since an inertial transition leaves its state at once.", "Remove it.");
  return {
    duration: share ?? seconds ?? FADE_SECONDS,
    normalised: share !== undefined || undefined,
    inertial: inertial || undefined,
    keepPhase: keepPhase || undefined,
    interruptedBy: interruptedBy ?? "destination",
  };
}

function bakeCondition(scope: Scope, text: string): ConditionData[] {
  const { not, name, is, value: written } = CONDITION.exec(text)?.groups ?? {};
  const tier = (DAMAGE_TIERS as readonly string[]).indexOf(written);
  const value =
    tier > 0 && (is === ">=" || is === "<") ? scope.known.damageTiers?.thresholds[tier - 1] : Number(written);
  if (name === undefined || (is && (not || value === undefined || !Number.isFinite(value)))) {
    scope.refuse(
      `has "${text}", which is not a condition.`,
      'Write it as "jump", "not grounded", "speed > 0.1" or "damage >= hard".',
    );
    return [];
  }
  if (is)
    return [{ parameter: scope.parameter(name, "float", "int"), is: is as ConditionData["is"], value: value ?? 0 }];
  const parameter = not ? scope.parameter(name, "bool") : scope.parameter(name, "bool", "trigger");
  return [{ parameter, is: "==", value: not ? 0 : 1 }];
}
