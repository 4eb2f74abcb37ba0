import { gatherFindings, type WithFindings } from "../../diagnostics/gather-findings.js";
import type { ClipNames } from "../../spec/names.js";
import type { CharacterSource } from "../sources/common/source.js";
import { asymmetryFindings } from "./clip-baking.js";
import { deriveClips } from "./derive-clips.js";
import { clipNames, nameClips } from "./name-clips.js";
import { packClips } from "./pack-clips.js";
import { loopForOwnStates, planPlayedClips } from "./plan-clips.js";
import type { PlannedClip, PlanRules } from "./planned-clip.js";

/** What is to be built. */
export interface Plan {
  fps: number;
  names: ClipNames;
  clips: PlannedClip[];
}

/**
 * The second step of the pipeline: names the clips, and decides their frames, loops and sources. It samples nothing.
 */
export function planCharacter(source: CharacterSource, rules: PlanRules): Promise<WithFindings<Plan>> {
  return gatherFindings((findings) => {
    // Blender stores a rate as a 32-bit float, so 30 / 1.001 comes with noise in its eighth digit.
    const fps = rules.settings.spec.fps ?? Number(source.files[0].fps.toPrecision(7));
    const names = clipNames(rules, source);
    const named = nameClips(rules.settings.names, source.clips, names, findings);
    const { played, settingsOf } = planPlayedClips(rules, named, names, fps, findings);
    findings.push(...source.review(named));
    const derived = deriveClips(rules.settings, played, settingsOf, names);
    const clips = loopForOwnStates(rules.settings.states, derived, names, findings);
    findings.push(...asymmetryFindings(source.rig.nodes, clips, rules.settings.toleranceMetres));
    return { fps, names, clips: packClips(rules.settings, clips, names, findings) };
  });
}
