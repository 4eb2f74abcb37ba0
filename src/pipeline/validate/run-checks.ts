import { Digested } from "../../cache/step-inputs.js";
import type { Finding } from "../../checks/check.js";
import { CHECK_CODES, CHECK_SKIPPED, FRAME_DATA_CHECKS } from "../../checks/registry/all-checks.js";
import { checkFacing, checkRequiredBones, FACING } from "../../checks/set-up.js";
import { hasBones } from "../../clip/rig.js";
import type { CharacterSettings } from "../../config/character-settings.js";
import type { Project } from "../../config/project.js";
import type { Diagnostic, Severity } from "../../diagnostics/diagnostic.js";
import { list } from "../../diagnostics/wording.js";
import type { CharacterData } from "../../format/character-data.js";
import { groupBy } from "../../math/group-by.js";
import { NO_SPEC } from "../../spec/define-spec.js";
import type { BundleParts } from "../bundle/bundle-parts.js";
import { shownFrameAt } from "../plan/clip-frames.js";
import type { Plan } from "../plan/plan.js";
import type { PlannedClip } from "../plan/planned-clip.js";
import type { SourceRig } from "../sources/common/source.js";
import { anatomyOf } from "./check-work.js";
import { asSkip, type Skip, usesByClip } from "./clip-checks.js";
import { checkMotion } from "./motion-checks.js";
import { checkDelegate } from "./remote-checks.js";

export interface CheckedCharacter {
  source: { rig: SourceRig };
  plan: Plan;
  parts: BundleParts;
  data: CharacterData;
}

export interface CheckRules {
  id: string;
  project: Pick<Project, "customChecks" | "codeDigest">;
  settings: Pick<CharacterSettings, "spec" | "body" | "values" | "states" | "checks">;
}

/** Checks a character's set-up, frame data and motion. */
export async function runChecks(
  { source: { rig }, plan, parts, data }: CheckedCharacter,
  { id, project, settings }: CheckRules,
): Promise<Diagnostic[]> {
  const deformingNodes = Object.values(rig.deformers).flatMap(({ node, dropped }) => (dropped ? [] : [node]));
  const anatomyInputs = { nodes: rig.nodes, deforming: deformingNodes, body: settings.body };
  const digestedAnatomy = Digested.from(anatomyInputs, anatomyOf);
  const anatomy = digestedAnatomy.value;
  const uses = usesByClip(settings.states, data.states);
  const clips = new Map(plan.clips.map((clip) => [clip.name, clip]));
  const diagnostics: Diagnostic[] = [];
  const skips: (Skip & { clip?: string })[] = [];

  if (settings.spec !== NO_SPEC) {
    diagnostics.push(...checkRequiredBones(settings.spec, anatomy, settings.values));
    try {
      // A prop has no left and right to tell its facing by.
      if (hasBones(rig.nodes))
        diagnostics.push(...checkFacing(anatomy, settings.spec.thresholds?.[FACING.code] ?? FACING.threshold));
    } catch (thrown) {
      skips.push(asSkip(FACING.code, thrown));
    }
  }

  for (const [name, clip] of clips) {
    for (const use of uses.get(name) ?? []) {
      const state = settings.states.get(use.name) ?? { name: use.name, spec: { play: use.state.play }, own: {} };
      const subject = { state, data: use.state, clip: data.clips[name], strayKey: clip.source.strayKey };
      for (const { code, severity, run } of FRAME_DATA_CHECKS) {
        diagnostics.push(...[...run(subject)].map((finding) => toDiagnostic(severity, code, finding, clip)));
      }
    }
  }

  // With no spec there is no rule to break, so a built-in check, such as for a loop's seam, gives only a note.
  const severityOf = (code: string): Severity =>
    settings.spec === NO_SPEC && CHECK_CODES.includes(code) ? "note" : "warning";
  const motionRules = {
    id,
    fps: plan.fps,
    values: settings.values,
    hasSpec: settings.spec !== NO_SPEC,
    thresholds: settings.spec.thresholds,
    customChecks: new Digested(project.customChecks, project.codeDigest),
  };
  const delegate = checkDelegate(parts, anatomyInputs, motionRules);
  const outcomes = await checkMotion(parts, digestedAnatomy, uses, motionRules, delegate);
  for (const clip of plan.clips) {
    const outcome = outcomes.get(clip.name);
    if (!outcome) continue;
    // A derived clip has no keys of its own, so a fault that it shares with its source is reported there alone.
    const inherited = clip.from === undefined ? [] : (outcomes.get(clip.from)?.findings ?? []);
    const findings = outcome.findings.filter(({ code }) => !inherited.some((other) => other.code === code));
    diagnostics.push(...findings.map(({ code, ...finding }) => toDiagnostic(severityOf(code), code, finding, clip)));
    skips.push(...outcome.skips.map((skip) => ({ ...skip, clip: clip.name })));
  }
  const isOn = ({ check, clip }: (typeof skips)[number]): boolean =>
    (clips.get(clip ?? "")?.settings.checks?.[check] ?? settings.checks[check]) !== "off";
  return [...diagnostics, ...skipFindings(skips.filter(isOn))];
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
    file: clip.source.file.name,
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
