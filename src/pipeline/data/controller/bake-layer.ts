import type { LayerSettings, StateSettings } from "../../../config/controller-schema.js";
import { list } from "../../../diagnostics/wording.js";
import { clipWindows } from "../../../format/clip-windows.js";
import type { ComboData, ControllerStateData, LayerData } from "../../../format/controller-data.js";
import { bakeMotion, clipsOf } from "./bake-motion.js";
import { bakeCombo, bakeTransitions } from "./bake-transitions.js";
import { comboCancels } from "./combo-cancels.js";
import type { Scope } from "./scope.js";

export function bakeLayer(scope: Scope, name: string, layer: LayerSettings): LayerData {
  const { mode, mask, weight = 1, wholeBody, any = [], combos = [] } = layer;
  const names = Object.keys(layer.states);
  if (names.length === 0) scope.at("states").refuse("is empty.", "Give the layer a state.");
  if (mask !== undefined) scope.at("mask").indexIn(Object.keys(scope.known.data.masks ?? {}), "mask", mask);
  else if (wholeBody !== undefined)
    scope.at("wholeBody").refuse("has no effect without a mask.", "Add one, or remove it.");
  const start = layer.start === undefined ? 0 : scope.at("start").indexIn(names, "state", layer.start);
  const baked: LayerData = {
    name,
    additive: mode === "additive" || undefined,
    weight: scope.at("weight").amount(weight),
    mask,
    wholeBody: wholeBody === undefined ? undefined : scope.at("wholeBody").amount(wholeBody),
    start,
    states: Object.entries(layer.states).map(([state, written]) =>
      bakeState(scope.at("states", state), state, typeof written === "string" ? { clip: written } : written, {
        mode,
        names,
      }),
    ),
    any: bakeTransitions(scope.at("any"), any, names),
    combos: combos.map((combo, index) => bakeCombo(scope.at("combos", index), combo, names, start)),
  };
  for (const [index, combo] of baked.combos.entries()) {
    combo.cancels = comboCancels(scope.at("combos", index), combo, baked.states);
    checkWindows(scope.at("combos", index), combo, baked);
  }
  for (const state of unreachable(baked))
    scope
      .at("states", state)
      .warn(
        "unreachable-state",
        "is a state that no transition or combo can lead to.",
        "Add a transition to it. If the game plays it by name, turn unreachable-state off.",
      );
  return baked;
}

function bakeState(
  scope: Scope,
  name: string,
  state: StateSettings,
  layer: { mode: LayerSettings["mode"]; names: string[] },
): ControllerStateData {
  const { speedBy, sync, postures = {}, transitions = [] } = state;
  const motion = bakeMotion(scope, state, layer.mode === "additive" ? "additive" : "plain");
  if (sync === "feet") checkFootfalls(scope.at("sync"), clipsOf(motion));
  return {
    name,
    motion,
    speedBy: speedBy === undefined ? undefined : scope.at("speedBy").parameter(speedBy, "float", "int"),
    syncsFeet: sync === "feet" || undefined,
    postures: Object.entries(postures).map(([clip, weight]) => ({
      clip: scope.at("postures", clip).clip(clip, "additive") ?? clip,
      weight: scope.at("postures", clip).amount(weight),
    })),
    transitions: bakeTransitions(scope.at("transitions"), transitions, layer.names),
  };
}

/** A clip with no footfalls, such as an idle, is allowed: it is kept in step by its length. */
function checkFootfalls(scope: Scope, names: readonly string[]): void {
  const { clips } = scope.known.data;
  const stepping = [...new Set(names)].filter((name) => clips[name].sync?.length);
  const unlooped = stepping.filter((name) => clips[name].loopStart !== 1);
  const counts = stepping.map((name) => clips[name].sync?.length);
  if (stepping.length === 0) {
    scope.refuse("is feet, but none of its clips has footfalls.", "Set footsteps: true on them, under clips.");
  } else if (unlooped.length > 0) {
    scope.refuse(
      `is feet, which needs loops with no lead-in, unlike ${list(unlooped)}.`,
      "Make them so, or sync by time.",
    );
  } else if (new Set(counts).size > 1) {
    const each = stepping.map((name, index) => `${name} has ${counts[index]}`);
    scope.refuse(
      `is feet, but its clips differ in footfalls: ${list(each, 12)}.`,
      "Give each the same number of steps.",
    );
  }
}

function checkWindows(scope: Scope, { chain, window, cancels }: ComboData, { states }: LayerData): void {
  const clips = chain
    .slice(0, -1)
    .flatMap((state, link) => (states[state] && !cancels?.[link] ? clipsOf(states[state].motion) : []));
  const without = clips.filter((clip) => !clipWindows(scope.known.data, clip).some(({ name }) => name === window));
  if (without.length === 0) return;
  scope.refuse(
    `goes on at the window "${window}", and ${list(new Set(without))} has none.`,
    "Add the marker, or set the combo's window.",
  );
}

function unreachable({ states, start, any, combos }: LayerData): string[] {
  const ways = [{ to: start }, ...any, ...states.flatMap(({ transitions }) => transitions)];
  // A misspelt state name is already an error, and may be the transition that was meant to reach the state.
  if (ways.some(({ to }) => to < 0) || combos.some(({ chain, from }) => [...chain, ...from].includes(-1))) return [];
  const reached = new Set([start, ...any.map(({ to }) => to)]);
  for (const state of reached) {
    for (const { to } of states[state]?.transitions ?? []) reached.add(to);
    for (const { from, chain } of combos) if (from.includes(state)) for (const link of chain) reached.add(link);
  }
  return states.filter((_, index) => !reached.has(index)).map(({ name }) => name);
}
