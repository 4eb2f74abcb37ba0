/** Says what a change does to a fight, because an animator's small change to a clip can be a change of balance. */

import { count, list } from "../../diagnostics/wording.js";
import { attackFigures, boxRuns, dataFields, fieldText, travellingBoxes } from "../../format/attack-figures.js";
import type { CharacterData } from "../../format/character-data.js";
import { boxesOfState } from "../../format/combat-data.js";
import type { Box, BoxRole } from "../../format/state-boxes.js";
import { playableStates } from "../../format/timing.js";
import { distance } from "../../math/vector.js";
import { framesText } from "../../spec/frame-ranges.js";

export interface BalanceChange {
  state: string;
  /** A whole sentence, such as "Jab reaches 12 cm further and starts a frame later." */
  text: string;
}

type Versions = readonly [old: CharacterData, now: CharacterData];

const NOUNS = { hitboxes: "hitbox", hurtboxes: "hurtbox" };
/** A smaller change of place is not worth a designer's time. */
const LEAST_METRES = 0.005;

export function balanceChanges(...versions: Versions): BalanceChange[] {
  if (!versions.some(({ boxes }) => boxes)) return [];
  const [before, after] = versions.map((data) => new Set(playableStates(data).map(([name]) => name)));
  return [...after].flatMap((state) => {
    const phrases = before.has(state) ? phrasesOf(versions, state) : [];
    return phrases.length > 0 ? { state, text: `${state} ${list(phrases, 12)}.` } : [];
  });
}

function phrasesOf(versions: Versions, state: string): string[] {
  const [old, now] = versions.map((data) => attackFigures(data, state));
  const change = (key: "startup" | "active" | "recovery" | "reach"): number =>
    (now?.[key] ?? Number.NaN) - (old?.[key] ?? Number.NaN);
  const frames = (amount: number): string => (Math.abs(amount) === 1 ? "a frame" : count(Math.abs(amount), "frame"));
  const [reach, startup, active, recovery] = [change("reach"), change("startup"), change("active"), change("recovery")];
  const reaches = Math.abs(reach) >= LEAST_METRES;
  const [was, is] = versions.map(({ boxes }) => JSON.stringify(boxesOfState(boxes, state)));
  const figures = [
    reaches && `reaches ${centimetres(reach)} ${reach > 0 ? "further" : "less far"}`,
    startup && `starts ${frames(startup)} ${startup > 0 ? "later" : "sooner"}`,
    active && `is active for ${frames(active)} ${active > 0 ? "more" : "less"}`,
    recovery && `recovers ${frames(recovery)} ${recovery > 0 ? "later" : "sooner"}`,
  ].filter((phrase) => typeof phrase === "string");
  if (was === is) return figures;
  const isTold = figures.length > 0;
  return [
    ...figures,
    ...runChanges(versions, state, "hitboxes", Boolean(startup || active)),
    ...runChanges(versions, state, "hurtboxes", isTold),
    // A change of reach or timing moves the boxes too, and says more than that distance does.
    ...(isTold ? [] : (["hitboxes", "hurtboxes"] as const).flatMap((role) => furthestMove(versions, state, role))),
  ];
}

function runChanges(versions: Versions, state: string, role: BoxRole, areFramesTold: boolean): string[] {
  const [old, now] = versions.map((data) => boxRuns(data, state, role));
  const [oldNames, newNames] = [old, now].map((runs) => [...new Set(runs.map(({ name }) => name))]);
  const named = (verb: string, names: string[]): string[] =>
    names.length > 0 ? [`${verb} the ${names.length > 1 ? role : NOUNS[role]} ${list(names)}`] : [];
  const changed = newNames
    .filter((name) => oldNames.includes(name))
    .flatMap((name) => {
      const [before, after] = [old, now].map((runs) => {
        const own = runs.filter((run) => run.name === name);
        const facts = new Map<string, Set<string>>(areFramesTold ? [] : [["timing", new Set(own.map(framesText))]]);
        for (const [field, value] of own.flatMap(({ radius, group, data }) => [
          ...dataFields({ radius, ...(group && { group }) }),
          ...dataFields(data),
        ]))
          facts.set(field || "data", (facts.get(field || "data") ?? new Set()).add(fieldText(value)));
        return new Map([...facts].map(([field, values]) => [field, [...values].join(" / ")]));
      });
      return [...new Set([...before.keys(), ...after.keys()])]
        .filter((field) => before.get(field) !== after.get(field))
        .map(
          (field) =>
            `has ${field} ${before.get(field) ?? "none"} → ${after.get(field) ?? "none"} on the ${NOUNS[role]} ${name}`,
        );
    });
  return [
    ...named(
      "gains",
      newNames.filter((name) => !oldNames.includes(name)),
    ),
    ...named(
      "loses",
      oldNames.filter((name) => !newNames.includes(name)),
    ),
    ...changed,
  ];
}

function furthestMove(versions: Versions, state: string, role: BoxRole): string[] {
  const [old, now] = versions.map((data) => travellingBoxes(data, state, role));
  const gap = (a: Box, b: Box): number => Math.max(distance(a.from, b.from), distance(a.to, b.to));
  let furthest = { metres: 0, name: "", frame: 0 };
  for (const [at, boxes] of now.entries()) {
    for (const box of boxes) {
      const metres = gap(box, old[at]?.find(({ name }) => name === box.name) ?? box);
      if (metres > furthest.metres) furthest = { metres, name: box.name, frame: at + 1 };
    }
  }
  const { metres, name, frame } = furthest;
  return metres < LEAST_METRES ? [] : [`moves the ${NOUNS[role]} ${name} by ${centimetres(metres)} on frame ${frame}`];
}

function centimetres(metres: number): string {
  return `${Math.round(Math.abs(metres) * 100)} cm`;
}
