import { warning } from "../diagnostics/diagnostic.js";
import type { CharacterData, ClipData, EventData } from "../format/character-data.js";
import { FORMAT_VERSION } from "../format/manifest.js";
import { bakeStates } from "../spec/bake-states.js";
import { readMarkers } from "../spec/markers.js";
import type { OwnClip } from "../spec/timing.js";
import type { BundleSummary } from "./bundle/bundler.js";
import type { Context } from "./context.js";
import type { Plan } from "./plan.js";
import type { PlannedClip } from "./takes/plan-clips.js";

/** The data file: clips with their events, and states with their frame data. It needs no Blender. */
export function bakeCharacterData(context: Context, plan: Plan, summary: BundleSummary): CharacterData {
  const clips = new Map<string, ClipData>();
  const ownClips = new Map<string, OwnClip>();
  for (const [index, clip] of plan.clips.entries()) {
    const { frames, loopStart, errorMm } = summary.clips[index];
    const { data: marked, diagnostics } = readMarkers(clip.markers, { name: clip.name, frames, loopStart });
    context.diagnostics.push(...diagnostics);
    clips.set(clip.name, { frames, loopStart, events: eventsOf(context, clip, marked.events, frames), errorMm });
    ownClips.set(clip.name, { name: clip.name, frames, marked });
  }
  const { states, diagnostics } = bakeStates(context.settings.states, ownClips, plan.names);
  context.diagnostics.push(...diagnostics);
  return {
    formatVersion: FORMAT_VERSION,
    id: context.character.id,
    fps: plan.fps,
    values: { ...context.settings.values },
    joints: summary.joints,
    clips: Object.fromEntries(clips),
    states,
  };
}

/** Events in settings replace markers of the same name. */
function eventsOf(
  { diagnostics }: Context,
  clip: PlannedClip,
  marked: readonly EventData[],
  frames: number,
): EventData[] {
  const written = (clip.settings.events ?? []).map(({ name, frame, argument }) => ({
    name,
    frame,
    argument: argument?.toString(),
  }));
  for (const { name, frame } of written.filter((event) => event.frame > frames)) {
    const message = `Event "${name}" is set for frame ${frame}, but the clip has ${frames}. It was left out.`;
    diagnostics.push(
      warning("event-outside-clip", message, "Correct its frame in character.yaml.", { clip: clip.name, frame }),
    );
  }
  const replaced = marked.filter((event) => written.some(({ name }) => name === event.name));
  for (const { name, frame, argument } of replaced) {
    if (written.some((event) => event.name === name && event.frame === frame && event.argument === argument)) continue;
    const message = `The marker for event "${name}" differs from its settings, which are used.`;
    diagnostics.push(
      warning("marker-clash", message, "Delete the marker, or the setting.", { clip: clip.name, frame }),
    );
  }
  const kept = [
    ...marked.filter((event) => !replaced.includes(event)),
    ...written.filter(({ frame }) => frame <= frames),
  ];
  return kept.sort((a, b) => a.frame - b.frame);
}
