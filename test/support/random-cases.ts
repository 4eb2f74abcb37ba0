import type { CharacterData } from "../../src/index.js";
import { seeded } from "./random.js";
import type { Case } from "./runtime-cases.js";

const INPUTS_IN_CASE = 100;

/** Seeded inputs to a player. After each, it is asked what it shows, and perhaps for a snapshot in the runtime's form. */
export function randomCases(data: CharacterData, inputs: number, withSnapshots: boolean): Case[] {
  const random = seeded(24);
  const below = (count: number): number => Math.floor(random() * count);
  const pick = <Item>(items: readonly Item[]): Item => items[below(items.length)];
  const names = [...new Set([...Object.keys(data.states), ...Object.keys(data.clips)])];
  const named = (is: (state: CharacterData["states"][string]) => unknown): string[] =>
    Object.keys(data.states).filter((name) => is(data.states[name]));
  const conditional = named(({ windows }) => windows?.some(({ flags }) => flags?.includes("conditional")));
  const attacks = [
    names[0],
    ...named(({ windows, cancels }) => cancels || windows?.some(({ name }) => name === "active")),
  ];
  const cancelled = [
    names[0],
    ...Object.values(data.states).flatMap(({ cancels = [] }) => cancels.flatMap(({ into }) => into)),
  ];

  const choices: (() => Case["do"])[] = [
    () => [["play", pick(names), below(3) ? 0 : 1 + below(40), below(4) ? 1 : 1 + below(12)]],
    () => [["play", pick(attacks), 0, 1 + below(8)]],
    ...[1, 1, 2, 3, 9, 70].map((most) => (): Case["do"] => [["step", 1 + below(most)]]),
    () => [["advance", random() * 0.1]],
    () => [["hitpause", below(4)]],
    () => [["queue", pick(names)]],
    () => [pick([["airborne"], ["land"], ["travel"], ["save"], ["restore"]])],
    () =>
      below(8)
        ? [["travel"]]
        : [
            ["reset", below(2 ** 32)],
            ["play", data.fidgets?.during ?? names[0], 0, 1],
            ["step", 700],
          ],
    () =>
      data.hitReactions ? [["hit", 1 + below(60), pick(["up", "down", "side"]), random() < 0.5, below(3)]] : [["land"]],
    () => (conditional.length > 0 ? [["play", pick(conditional), 0, 1], ["proceed"]] : [["land"]]),
  ];
  const questions = (): Case["do"] => [
    ...["where", "window", "actionable", "status"].map((verb): Case["do"][number] => [verb]),
    ["boxes"],
    ["canCancel", pick(cancelled), pick([null, "hit"])],
    ["findHit", names[0], random() * 1.6, pick([1, -1]), -random()],
    ...(withSnapshots ? ([["snapshot"]] as Case["do"]) : []),
  ];
  return Array.from({ length: inputs / INPUTS_IN_CASE }, (_, index) => ({
    name: `random ${index}`,
    default: index % 4 === 3 ? undefined : (data.fidgets?.during ?? names[0]),
    do: [
      ["when", `state ${pick(names.slice(1).filter((name) => !conditional.includes(name)))}`, names[0]],
      ["play", pick(names), 0, 1],
      ["save"],
      ...Array.from({ length: INPUTS_IN_CASE }, () => [...pick(choices)(), ...questions()]).flat(),
    ],
  }));
}
