/** Runs the checks of boxes. Those that read the skin are cached. */

import { defineStep } from "../../cache/step.js";
import { Digested, type Lazy } from "../../cache/step-inputs.js";
import {
  hitboxesOffSkin,
  hitboxesOutsideWindow,
  NO_HITBOX,
  OFF_SKIN,
  OUTSIDE_WINDOW,
  UNCOVERED,
  uncoveredSkin,
  windowsWithoutHitbox,
} from "../../checks/boxes.js";
import type { Finding } from "../../checks/check.js";
import type { Capsule } from "../../clip/box-shapes.js";
import { type Motion, poseAtOrBefore } from "../../clip/motion.js";
import type { RigNode } from "../../clip/rig.js";
import type { CharacterSettings } from "../../config/character-settings.js";
import { type Diagnostic, warning } from "../../diagnostics/diagnostic.js";
import type { CharacterData } from "../../format/character-data.js";
import { boxesOfState } from "../../format/combat-data.js";
import { type Box, StateBoxes } from "../../format/state-boxes.js";
import { playableStates, Timing } from "../../format/timing.js";
import { bodySize, posedPoint, type SkinPoint, skinningMatrices } from "../../skin/skin-points.js";
import { isAttack } from "../../spec/state-table.js";
import type { Planned } from "../bundle/open-bundle.js";
import { restingHurtboxes } from "../data/boxes/bake-boxes.js";
import type { RuleSettings } from "../data/boxes/box-rules.js";
import { clipTimesOf, motionAtTimes } from "../data/boxes/state-poses.js";
import { shownFrameAt } from "../plan/clip-frames.js";

export interface BoxCheckRules {
  settings: RuleSettings & Pick<CharacterSettings, "spec" | "placeOf">;
}

interface Skin {
  points: Lazy<SkinPoint[]>;
  nodes: Digested<RigNode[]>;
  threshold: number;
}

const SKIN_LABELS = { points: "the model", nodes: "the model", threshold: "the rules" };

const offSkinStep = defineStep<
  Skin & { name: string; frames: Box[][]; times: number[]; motion: Lazy<Motion> },
  Finding[]
>({
  kind: "hitbox checks",
  labels: { ...SKIN_LABELS, name: "its name", frames: "its hitboxes", times: "its poses", motion: "its poses" },
  async make({ name, frames, times, nodes, threshold, ...lazy }) {
    const [points, motion] = await Promise.all([lazy.points.load(), lazy.motion.load()]);
    const skinOn = (time: number) => {
      const matrices = skinningMatrices(nodes.value, motion, poseAtOrBefore(motion, times[time]));
      return points.map((point) => posedPoint(point, matrices));
    };
    return { meta: [...hitboxesOffSkin(name, frames, skinOn, threshold * bodySize(points))] };
  },
});

const uncoveredStep = defineStep<Skin & { hurtboxes: Capsule[] }, Finding[]>({
  kind: "hurtbox checks",
  labels: { ...SKIN_LABELS, hurtboxes: "its hurtboxes" },
  async make({ hurtboxes, nodes, threshold, ...lazy }) {
    const points = await lazy.points.load();
    return { meta: [...uncoveredSkin(hurtboxes, points, nodes.value, threshold * bodySize(points))] };
  },
});

export async function checkBoxes(
  planned: Planned,
  data: CharacterData,
  { settings }: BoxCheckRules,
): Promise<Diagnostic[]> {
  if (!data.boxes) return [];
  const { source, plan, parts } = planned;
  const { cache } = parts.tools;
  const nodes = new Digested(source.rig.nodes);
  const skinFor = ({ code, threshold }: typeof OFF_SKIN): Skin => ({
    points: parts.skinPoints,
    nodes,
    threshold: settings.spec.thresholds?.[code] ?? threshold,
  });
  const diagnostics: Diagnostic[] = [];
  const indices = new Map(plan.clips.map(({ name }, index) => [name, index]));

  for (const [name, state] of playableStates(data)) {
    const index = indices.get(state.clip ?? "");
    if (index === undefined || state.fallback) continue;
    const clip = plan.clips[index];
    const stored = boxesOfState(data.boxes, name);
    const boxes = stored?.hitboxes && new StateBoxes({ ...stored, hurtboxes: [] });
    const frames = Array.from({ length: boxes?.frames ?? 0 }, (_, time) => boxes?.at("hitboxes", time + 1) ?? []);
    const timing = new Timing(state, data.clips[clip.name]);
    const times = clipTimesOf(timing, frames.length);
    const report = (code: string, findings: Iterable<Finding>): void => {
      for (const finding of findings) {
        // A finding's frame is the clip's, so that an editor can go to it.
        const time = Math.floor(clipTimesOf(timing, finding.frame ?? 1).at(-1) ?? 0);
        const place = {
          clip: clip.name,
          frame: time + 1,
          blenderFrame: shownFrameAt(time, clip.pacing),
          file: clip.source.file.name,
        };
        diagnostics.push({ severity: "warning", code, ...finding, ...place });
      }
    };
    if (isAttack(settings.states.get(name))) report(NO_HITBOX, windowsWithoutHitbox(name, state, frames));
    if (!boxes) continue;
    report(OUTSIDE_WINDOW, hitboxesOutsideWindow(name, state, frames));
    const motion = motionAtTimes(parts, clip, parts.inputs.clips[index], times);
    report(
      OFF_SKIN.code,
      (await cache.run(offSkinStep(name, { ...skinFor(OFF_SKIN), name, frames, times, motion }))).meta,
    );
  }

  const isNew = ({ clip }: Diagnostic) => !diagnostics.some((other) => other.code === NO_HITBOX && other.clip === clip);
  diagnostics.push(...unmirroredHitboxes(data, settings).filter(isNew));

  const hurtboxes = restingHurtboxes(source, await parts.boundRig(), settings);
  if (hurtboxes.length === 0) return diagnostics;
  const { meta: uncovered } = await cache.run(uncoveredStep(undefined, { ...skinFor(UNCOVERED), hurtboxes }));
  const place = settings.combat.hurtboxes.length > 0 ? settings.placeOf(["hurtboxes"]) : { file: source.files[0].name };
  return [
    ...diagnostics,
    ...uncovered.map((finding): Diagnostic => ({ severity: "warning", code: UNCOVERED.code, ...finding, ...place })),
  ];
}

/** The hitboxes in settings belong to a state and name their bones, so a mirror image of its clip does not get them. */
function unmirroredHitboxes({ clips, states }: CharacterData, { combat, placeOf }: BoxCheckRules["settings"]) {
  const writtenFor = (clip: string) =>
    [...combat.states].flatMap(([name, { hitboxes }]) =>
      states[name].clip === clip && !states[name].fallback ? hitboxes : [],
    );
  return Object.entries(clips).flatMap(([clip, { mirrorOf, additive }]): Diagnostic[] => {
    const box = mirrorOf === undefined || additive ? undefined : writtenFor(mirrorOf).find(({ off }) => !off);
    if (!box || writtenFor(clip).length > 0) return [];
    const message = `${clip} is a mirror image of ${mirrorOf}, and does not get the hitboxes that settings give ${mirrorOf}.`;
    const fix = `Give attacks.${clip} its own windows and hitboxes. If it needs none, turn ${NO_HITBOX} off for the clip.`;
    return [warning(NO_HITBOX, message, fix, { clip, ...placeOf(box.path) })];
  });
}
