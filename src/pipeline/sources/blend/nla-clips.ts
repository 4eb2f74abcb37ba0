/** Clips that Blender's NLA plays: named tracks, and stretches of the whole timeline. */

import type { NamedFrame, NlaStrip, NlaTrack, Owner } from "../../../blender/jobs.js";
import { type Diagnostic, warning } from "../../../diagnostics/diagnostic.js";
import { list } from "../../../diagnostics/wording.js";
import { DEFAULT_TRACK_NAME } from "./default-names.js";
import { type FoundClip, onlyDeforms, partPlayedBy } from "./found-clip.js";
import { isStandIn } from "./objects.js";
import type { BlendSource } from "./open-sources.js";

const EDGE_MARKER = /^(.+?)[_\-. ](start|end)$/i;
const MOST_REPEATS = 10_000;

/** Tracks that an animator named and that move the character. */
export function namedTracks(source: BlendSource): NlaTrack[] {
  const tracks = source.inspection.owners.filter((owner) => !owner.onlyPlaysAlong).flatMap((owner) => owner.tracks);
  return tracks.filter(
    ({ name, strips }) =>
      !DEFAULT_TRACK_NAME.test(name) && strips.some((strip) => partPlayedBy(source, strip).length > 0),
  );
}

/** Whether the track does no more than play one action once, from end to end. */
export function isPlain(source: BlendSource, track: NlaTrack): boolean {
  return actionPlayedOnce(source, track) !== undefined && !isShort(source, track.strips[0]);
}

/**
 * Whether the track holds a pushed-down action of the same name that has since grown. A strip does not grow with it.
 */
export function isOutgrown(source: BlendSource, track: NlaTrack): boolean {
  return actionPlayedOnce(source, track) === track.name && isShort(source, track.strips[0]);
}

function actionPlayedOnce(source: BlendSource, { strips }: NlaTrack): string | undefined {
  const [strip] = strips;
  if (strips.length > 1 || strip.scale !== 1 || strip.repeat !== 1 || strip.reversed) return undefined;
  return partPlayedBy(source, strip)[0]?.action.name;
}

function isShort(source: BlendSource, strip: NlaStrip): boolean {
  return partPlayedBy(source, strip).some(({ action, part: { timing } }) => {
    const [first, last] = action.manualRange ?? [timing?.first.frame ?? 0, timing?.last.frame ?? 0];
    return strip.actionStart > first || strip.actionEnd < last;
  });
}

/** A clip that plays the tracks of these names together, on every object that has such a track. */
export function trackClip(source: BlendSource, name: string, trackNames: string[]): FoundClip {
  const chosen = (owner: Owner): NlaTrack[] => owner.tracks.filter((track) => trackNames.includes(track.name));
  const own = source.inspection.owners
    .filter((owner) => !owner.onlyPlaysAlong)
    .flatMap(chosen)
    .flatMap(({ strips }) => strips);
  return {
    ...played(source, chosen, false),
    name,
    kind: "NLA track",
    take: { kind: "tracks", bindings: [], tracks: trackNames },
    range: [Math.min(...own.map(({ start }) => start)), Math.max(...own.map(({ end }) => end))],
    cyclic: own.every((strip) => partPlayedBy(source, strip).every(({ action }) => action.cyclic)),
  };
}

export function timelineClip(source: BlendSource, name: string, range: [number, number]): FoundClip {
  const clip = played(source, (owner) => owner.tracks.filter(({ audible }) => audible), true);
  return {
    ...clip,
    name,
    kind: "stretch of the timeline",
    take: { kind: "timeline", bindings: [], tracks: [] },
    range,
    markers: clip.markers.filter(({ frame }) => frame >= range[0] && frame <= range[1]),
    cyclic: false,
  };
}

/** Whether a prop moves as the timeline plays, by drivers alone, as a fan with `#frame` for its rotation does. */
export function isDrivenByFrame({ armature, inspection }: BlendSource): boolean {
  return isStandIn(armature) && inspection.owners.some(({ followsFrame }) => followsFrame);
}

/** A prop with no action of its own may still move on the timeline, by a lattice, a modifier or a simulation. */
export function playsSomething({ source, parts }: FoundClip): boolean {
  if (parts.length > 0 || isDrivenByFrame(source)) return true;
  const keyed = source.inspection.actions.flatMap((action) => action.parts.map((part) => ({ action, part })));
  return isStandIn(source.armature) && keyed.every((each) => each.part.elsewhere !== null || onlyDeforms(source, each));
}

/** One clip for each pair of scene markers such as Walk_START and Walk_END. */
export function markedClips(source: BlendSource): { clips: FoundClip[]; diagnostics: Diagnostic[] } {
  const { markers, timeStretch } = source.home.survey;
  const edges = markers.flatMap(({ name: text, frame }) => {
    const [, name, edge] = EDGE_MARKER.exec(text.trim()) ?? [];
    return name ? [{ text, name, opens: edge.toLowerCase() === "start", frame }] : [];
  });
  edges.sort((a, b) => a.frame - b.frame);
  const clips: FoundClip[] = [];
  const diagnostics: Diagnostic[] = [];
  for (const { text, name, opens, frame } of edges) {
    const other = edges.find(
      (edge) => edge.name === name && edge.opens !== opens && (opens ? edge.frame >= frame : edge.frame <= frame),
    );
    if (other && opens) clips.push(timelineClip(source, name, [frame / timeStretch, other.frame / timeStretch]));
    if (other) continue;
    const partner = opens ? `${name}_END after it` : `${name}_START before it`;
    const place = { file: source.home.name, blenderFrame: frame };
    diagnostics.push(
      warning(
        "unpaired-marker",
        `Scene marker "${text}" has no ${partner}, so it makes no clip.`,
        "Add that marker, or rename this one.",
        place,
      ),
    );
  }
  if (clips.length === 0 || playsSomething(clips[0])) return { clips, diagnostics };
  const message = `Scene markers mark ${list(clips.map(({ name }) => name))}, but nothing plays on the timeline, so they make no clips.`;
  const fix = `Make the action ${isStandIn(source.armature) ? "its object" : "the armature"}'s active one, or delete the markers.`;
  return {
    clips: [],
    diagnostics: [...diagnostics, warning("empty-timeline", message, fix, { file: source.home.name })],
  };
}

function played(source: BlendSource, tracksOf: (owner: Owner) => NlaTrack[], withActive: boolean) {
  const { owners } = source.inspection;
  const activeOf = (owner: Owner) => (withActive ? partPlayedBy(source, owner.active) : []);
  const stripsOf = (owner: Owner): NlaStrip[] => tracksOf(owner).flatMap(({ strips }) => strips);
  const plays = owners
    .filter((owner) => !owner.onlyDeforms)
    .flatMap((owner) => [
      ...activeOf(owner).map((owned) => ({ owner, owned, when: (frame: number) => [frame] })),
      ...stripsOf(owner).flatMap((strip) =>
        partPlayedBy(source, strip).map((owned) => ({
          owner,
          owned,
          when: (frame: number) => sceneFrames(strip, frame),
        })),
      ),
    ]);
  const markers = plays.flatMap(({ owner, owned, when }): NamedFrame[] =>
    owner.onlyPlaysAlong
      ? []
      : owned.action.markers.flatMap(({ name, frame }) => when(frame).map((at) => ({ name, frame: at }))),
  );
  return {
    source,
    parts: plays.map(({ owned }) => owned),
    recipe: owners.map((owner) => [
      activeOf(owner).map(({ action, part }) => [part.digest, owner.mixing, action.cyclic, action.manualRange]),
      tracksOf(owner).map(({ digest, strips }) => [
        digest,
        strips.map((strip) => partPlayedBy(source, strip).map(({ action, part }) => [part.digest, action.cyclic])),
      ]),
    ]),
    rangeFromKeys: false,
    markers,
    steps: plays.flatMap(({ owned, when }) => owned.part.timing?.steps.flatMap(when) ?? []),
  };
}

/** The scene frames on which a strip shows the given frame of its action. */
function sceneFrames(
  { start, end, actionStart, actionEnd, scale, repeat, reversed }: NlaStrip,
  frame: number,
): number[] {
  if (frame < actionStart || frame > actionEnd) return [];
  const into = reversed ? actionEnd - frame : frame - actionStart;
  const rounds = Array.from({ length: Math.min(Math.ceil(repeat), MOST_REPEATS) }, (_, round) => round);
  return rounds.map((round) => start + (round * (actionEnd - actionStart) + into) * scale).filter((at) => at <= end);
}
