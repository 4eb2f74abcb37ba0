import { digestOf } from "../../cache/digest.js";
import { CHECK_CODES, CHECK_SKIPPED, FRAME_DATA_CHECKS } from "../../checks/all-checks.js";
import { Anatomy } from "../../checks/anatomy.js";
import { CannotRun, type Finding } from "../../checks/check.js";
import { ClipView } from "../../checks/clip-view.js";
import { checkFacing, checkRequiredBones, FACING } from "../../checks/set-up.js";
import type { Diagnostic, Severity } from "../../diagnostics/diagnostic.js";
import { list } from "../../diagnostics/wording.js";
import type { CharacterData } from "../../format/character-data.js";
import { groupBy } from "../../math/group-by.js";
import { NO_SPEC } from "../../spec/define-spec.js";
import type { Bundler } from "../bundle/bundler.js";
import type { ClipSteps } from "../bundle/clip-steps.js";
import { shownFrameAt } from "../plan/clip-frames.js";
import type { Plan } from "../plan/plan.js";
import type { PlannedClip } from "../plan/plan-clips.js";
import type { Context } from "../sources/blend/context.js";
import { describeStrayKey } from "../sources/blend/key-findings.js";
import { checkClip, type Outcome, type Skip, type Use, usesByClip } from "./clip-checks.js";
import { undeclaredEvents } from "./declared-events.js";

/** Checks a character's set-up, frame data and motion. A clip is checked again only if it, or one that it joins, changed. */
export async function runChecks(
  context: Context,
  plan: Plan,
  bundler: Bundler,
  data: CharacterData,
): Promise<Diagnostic[]> {
  const { project, settings } = context;
  const deforming = Object.values(plan.rig.deformers).flatMap(({ node, dropped }) => (dropped ? [] : [node]));
  const anatomy = new Anatomy({ nodes: plan.rig.nodes, morphs: [] }, deforming, settings.body);
  const uses = usesByClip(context, data.states);
  const clips = new Map(plan.clips.map((clip) => [clip.name, clip]));
  const diagnostics = [...undeclaredEvents(context, plan, data)];
  const skips: (Skip & { clip?: string })[] = [];

  if (project.spec !== NO_SPEC) {
    diagnostics.push(...checkRequiredBones(project.spec, anatomy, settings.values));
    try {
      diagnostics.push(...checkFacing(anatomy, project.spec.thresholds?.[FACING.code] ?? FACING.threshold));
    } catch (thrown) {
      if (!(thrown instanceof CannotRun)) throw thrown;
      skips.push({ check: FACING.code, reason: thrown.message, fix: thrown.fix, severity: thrown.severity });
    }
  }

  for (const [name, clip] of clips) {
    for (const use of uses.get(name) ?? []) {
      const state = settings.states.get(use.name) ?? { name: use.name, spec: { play: use.state.play }, own: {} };
      const subject = { state, data: use.state, clip: data.clips[name], strayKey: describeStrayKey(clip.found) };
      for (const { code, severity, run } of FRAME_DATA_CHECKS) {
        diagnostics.push(...[...run(subject)].map((finding) => toDiagnostic(severity, code, finding, clip)));
      }
    }
  }

  // With no spec there is no rule to break, though a seam is still worth a word.
  const severityOf = (code: string): Severity =>
    project.spec === NO_SPEC && CHECK_CODES.includes(code) ? "note" : "warning";
  for (const [clip, outcome] of await motionOutcomes(context, plan, bundler, anatomy, uses)) {
    diagnostics.push(
      ...outcome.findings.map(({ code, ...finding }) => toDiagnostic(severityOf(code), code, finding, clip)),
    );
    skips.push(...outcome.skips.map((skip) => ({ ...skip, clip: clip.name })));
  }
  const isOn = ({ check, clip }: (typeof skips)[number]): boolean =>
    (clips.get(clip ?? "")?.settings.checks?.[check] ?? settings.checks[check]) !== "off";
  return [...diagnostics, ...skipFindings(skips.filter(isOn))];
}

async function motionOutcomes(
  context: Context,
  plan: Plan,
  bundler: Bundler,
  anatomy: Anatomy,
  uses: ReadonlyMap<string, Use[]>,
): Promise<[PlannedClip, Outcome][]> {
  const { project, settings, steps, character } = context;
  const byName = new Map(bundler.clips.map((clip) => [clip.clip.name, clip]));
  const checksEveryClip = project.spec !== NO_SPEC || project.customChecks.length > 0;
  const rules = digestOf([
    anatomy.body,
    settings.values,
    project.spec.thresholds,
    project.spec === NO_SPEC,
    project.codeDigest,
    character.id,
    plan.fps,
  ]);
  // A derived clip has no keys of its own to mend, and its source is checked.
  const checked = bundler.clips.filter(({ clip }) => clip.from === undefined && (checksEveryClip || clip.loop));
  const viewOf = async (clip: ClipSteps): Promise<[string, ClipView]> => {
    const { name, loop } = clip.clip;
    const { motion, ends } = await clip.motion((await bundler.model.binding()).meta.rig);
    return [name, new ClipView(name, anatomy, motion, loop && ends && { start: loop.leadIn + 1, ends })];
  };

  const perClip = checked.map(({ clip: { name } }) => {
    const own = uses.get(name) ?? [];
    const needed = [...new Set([name, ...own.flatMap(({ others }) => Object.values(others))])].flatMap(
      (other) => byName.get(other ?? "") ?? [],
    );
    return {
      kind: "checks",
      subject: name,
      inputs: {
        "its poses, or those that it joins,": needed.map((clip) => [
          clip.clip.name,
          steps.keyOf(clip.sampled),
          clip.shaping,
        ]),
        "the rig or its mesh": [bundler.model.rigDigest, steps.keyOf(bundler.model.exported)],
        "its frame data": own,
        "the rules": rules,
      },
      make: async () => ({
        meta: checkClip(context, name, own, new Map(await Promise.all(needed.map(viewOf))), plan.fps),
      }),
    };
  });
  const outcomes: [PlannedClip, Outcome][] = [];
  await steps.prefetch(perClip);
  for (const [index, step] of perClip.entries()) outcomes.push([checked[index].clip, (await steps.run(step)).meta]);
  return outcomes;
}

function toDiagnostic(
  severity: Severity,
  code: string,
  { message, fix, frame, ...figures }: Finding,
  clip: PlannedClip,
): Diagnostic {
  const blenderFrame = frame === undefined ? undefined : shownFrameAt(frame - 1, clip.pacing);
  return {
    severity,
    code,
    clip: clip.name,
    frame,
    blenderFrame,
    ...figures,
    file: clip.found.source.home.name,
    message,
    fix,
  };
}

/** One finding for each reason, since one missing bone or clip stops many checks. */
function skipFindings(skips: readonly (Skip & { clip?: string })[]): Diagnostic[] {
  return [...groupBy(skips, ({ reason }) => reason)].map(([reason, alike]) => {
    const clips = new Set(alike.flatMap(({ clip }) => clip ?? []));
    const message = `${list(new Set(alike.map(({ check }) => check)), 20)} could not run${clips.size > 0 ? ` on ${list(clips)}` : ""}, because ${reason}.`;
    return { severity: alike[0].severity, code: CHECK_SKIPPED, message, fix: alike[0].fix };
  });
}
