/** Bakes every state's boxes into the data file. */

import { defineStep } from "../../../cache/step.js";
import { Digested, type Lazy } from "../../../cache/step-inputs.js";
import { type Capsule, capsuleIn } from "../../../clip/box-shapes.js";
import { emptyMotion, type Motion } from "../../../clip/motion.js";
import type { Rig } from "../../../clip/rig.js";
import { mapInOrder } from "../../../concurrency/in-order.js";
import type { CharacterSettings } from "../../../config/character-settings.js";
import { allWrittenBoxes } from "../../../config/combat-settings.js";
import type { Project } from "../../../config/project.js";
import type { Diagnostic } from "../../../diagnostics/diagnostic.js";
import { failure } from "../../../diagnostics/failure.js";
import { count, numberText } from "../../../diagnostics/wording.js";
import type { CharacterData } from "../../../format/character-data.js";
import type { BoxesData, StateBoxesData } from "../../../format/combat-data.js";
import { playableStates, Timing } from "../../../format/timing.js";
import type { Planned } from "../../bundle/open-bundle.js";
import type { CharacterSource } from "../../sources/common/source.js";
import { BoxRules, type RuleSettings, withSidesSwapped } from "./box-rules.js";
import { motionAtTimes, shownTimes } from "./state-poses.js";
import { type Tracing, traceBoxes } from "./trace-boxes.js";

export interface BoxBakingRules {
  project: Pick<Project, "dataShapes" | "limits">;
  settings: RuleSettings & Pick<CharacterSettings, "toleranceMetres" | "placeOf">;
}

const STATES_AT_ONCE = 8;

const boxesStep = defineStep<
  { motion: Lazy<Motion> | undefined; rig: Digested<Rig>; tracing: Tracing },
  StateBoxesData
>({
  kind: "boxes",
  labels: { motion: "its poses", rig: "the rig", tracing: "its boxes or its timing" },
  make: async ({ motion, rig, tracing }) => ({
    meta: traceBoxes((await motion?.load()) ?? restMotion(rig.value), rig.value, tracing),
  }),
});

/** Gives undefined if the character has no boxes. */
export async function bakeBoxes(
  { source, plan, parts }: Planned,
  data: CharacterData,
  { project, settings }: BoxBakingRules,
  findings: Diagnostic[],
): Promise<BoxesData | undefined> {
  if (source.boxes.length === 0 && allWrittenBoxes(settings.combat).length === 0) return undefined;
  const mistakes: Diagnostic[] = [];
  const [rules, mirroredRules] = [source, withSidesSwapped(source)].map(
    (each) => new BoxRules(each, settings, project.dataShapes, { findings: mistakes, placeOf: settings.placeOf }),
  );
  const rig = new Digested(await parts.boundRig());
  const indices = new Map(plan.clips.map(({ name }, index) => [name, index]));
  // A step of the tolerance's size puts a point at most 0.87 of it away.
  const stepsPerMetre = Math.ceil(1 / settings.toleranceMetres);

  const states = playableStates(data).filter(
    ([, { play, clip }]) => play !== "none" && !data.clips[clip ?? ""]?.additive,
  );
  const baked = await mapInOrder(states, STATES_AT_ONCE, async ([name, state]) => {
    const trace = async (clip: string | null, subject: string): Promise<StateBoxesData> => {
      const index = indices.get(clip ?? "") ?? -1;
      const planned = index < 0 ? undefined : plan.clips[index];
      const timing = new Timing(state, data.clips[clip ?? ""]);
      const isMirrored = (planned?.mirrorings ?? 0) % 2 === 1;
      const own = (isMirrored ? mirroredRules : rules).of(name, timing, state.fallback ? undefined : planned?.source);
      const { times, loopStart } = shownTimes(timing, [...own.hitboxes, ...own.hurtboxes], (frames) =>
        refuseTooLong(name, frames, project.limits.framesPerClip),
      );
      const tracing = { ...own, times, loopStart, isMirrored, stepsPerMetre };
      const motion = planned && motionAtTimes(parts, planned, parts.inputs.clips[index], times);
      return (await parts.tools.cache.run(boxesStep(subject, { motion, rig, tracing }))).meta;
    };
    const air = state.air === undefined ? undefined : await trace(state.air, `${name} in the air`);
    return { ...(await trace(state.clip, name)), air };
  });
  // A box of the source is planned for every state, so a mistake in it is found many times.
  findings.push(...new Map(mistakes.map((mistake) => [JSON.stringify(mistake), mistake])).values());

  const owners = new Map<string, string>();
  const entries = baked.flatMap((boxes, at): [string, StateBoxesData | string][] => {
    if (![boxes, boxes.air].some((own) => own?.hitboxes ?? own?.hurtboxes)) return [];
    const [[name], text] = [states[at], JSON.stringify(boxes)];
    const owner = owners.get(text);
    owners.set(text, owner ?? name);
    return [[name, owner ?? boxes]];
  });
  return Object.fromEntries(entries);
}

/** The hurtboxes that every state starts from, in the rest pose. */
export function restingHurtboxes(source: CharacterSource, rig: Rig, settings: RuleSettings): Capsule[] {
  const { standing } = new BoxRules(source, settings, {}, { findings: [], placeOf: () => ({}) });
  return standing.flatMap(({ box }) => (box ? capsuleIn(restMotion(rig), rig, box.shape, 0) : []));
}

/** A state that has no clip yet can still be hit. */
function restMotion({ nodes, properties }: Rig): Motion {
  const motion = emptyMotion(
    [0],
    nodes.length,
    0,
    properties.reduce((sum, { width }) => sum + width, 0),
  );
  motion.worlds.set(nodes.flatMap(({ rest }) => rest));
  motion.properties.fill(Number.NaN);
  return motion;
}

function refuseTooLong(state: string, frames: number, limit: number): void {
  if (frames <= limit) return;
  const message = `${state} has boxes on ${count(frames, "frame")}, and the limit is ${numberText(limit)}.`;
  throw failure("content", "limit", message, "Shorten the state, or raise limits.framesPerClip.");
}
