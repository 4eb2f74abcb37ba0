import { note, warning } from "../../../diagnostics/diagnostic.js";
import type { Chooser } from "../common/source-request.js";
import { type LeftOut, leftOutNotes } from "./action-clips.js";
import type { FoundClip } from "./found-clip.js";
import { isOutgrown, isPlain, markedClips, namedTracks, trackClip } from "./nla-clips.js";
import type { BlendSource } from "./open-sources.js";

/**
 * Decides whether a file's clips are its actions, its NLA tracks or stretches of its timeline.
 * An action that a track or a stretch plays is then only a part of that clip, and not a clip of its own.
 */
export function layOut(
  chooser: Chooser,
  source: BlendSource,
  actions: readonly FoundClip[],
  declared: readonly FoundClip[],
): FoundClip[] {
  const { layout } = chooser.settings;
  const marked = layout === "auto" || layout === "markers" ? markedClips(source) : { clips: [], diagnostics: [] };
  const sliced = [...marked.clips, ...declared].some(({ take }) => take.kind === "timeline");
  const { clips: trackClips, areTheLayout } =
    layout === "tracks" || (layout === "auto" && !sliced)
      ? findTrackClips(source, actions, declared, layout === "tracks")
      : { clips: [], areTheLayout: false };

  const leftOut: LeftOut[] = [];
  const kept = actions.filter((action) => {
    const plays = ({ parts }: FoundClip): boolean => parts.some(({ part }) => part === action.parts[0].part);
    const namesake = trackClips.find(({ name }) => name === action.name);
    const user = namesake ?? [...declared, ...marked.clips, ...(areTheLayout ? trackClips : [])].find(plays);
    if (!user && layout !== "tracks" && !(layout === "markers" && sliced)) return true;
    if (namesake && layout === "auto") reportNamesake(chooser, namesake);
    // An action that is a clip under another name is not reported as left out.
    if (!namesake && user?.kind !== "action") {
      const reason = user
        ? `it plays within ${user.kind === "NLA track" ? `the NLA track "${user.name}"` : "the timeline's clips"}`
        : `layout is ${layout}`;
      leftOut.push([action.name, [reason, "To make each action a clip, set layout: actions."]]);
    }
    return false;
  });
  chooser.findings.push(...marked.diagnostics, ...leftOutNotes(leftOut, source.home.name));
  return [...marked.clips.filter((clip) => !declared.some(({ name }) => name === clip.name)), ...trackClips, ...kept];
}

/** If an action and a track have the same name but play differently, this reports which of them is the clip. */
function reportNamesake(chooser: Chooser, { name, kind, source }: FoundClip): void {
  const place = { file: source.home.name };
  const fix = "Set layout: actions for the action as it is, or layout: tracks for the track.";
  const strip = namedTracks(source).find((track) => track.name === name && isOutgrown(source, track))?.strips[0];
  if (kind === "NLA track") {
    const message = `Action "${name}" is not a clip: the NLA track of that name is.`;
    chooser.findings.push(note("action-left-out", message, fix, place));
  } else if (strip) {
    const message = `The NLA track "${name}" plays only frames ${strip.actionStart} to ${strip.actionEnd} of its action. The clip is the whole action.`;
    chooser.findings.push(warning("short-strip", message, `Press Sync Length > Now on the strip. ${fix}`, place));
  }
}

/**
 * If every action is on a named track, the tracks are the clips. Otherwise a track is a clip only if it repeats, scales
 * or joins actions.
 */
function findTrackClips(
  source: BlendSource,
  actions: readonly FoundClip[],
  declared: readonly FoundClip[],
  asked: boolean,
) {
  const tracks = namedTracks(source);
  const isOn = ({ strips }: (typeof tracks)[number], { parts }: FoundClip): boolean =>
    strips.some(({ action, slot }) => action === parts[0].action.id && slot === parts[0].part.slot);
  const areTheLayout = asked || actions.every((action) => tracks.some((track) => isOn(track, action)));

  const names = new Set(
    tracks.map(({ name }) => name).filter((name) => !declared.some(({ take }) => take.tracks.includes(name))),
  );
  const clips = [...names].flatMap((name): FoundClip[] => {
    const alike = tracks.filter((track) => track.name === name);
    if (!alike.every((track) => isPlain(source, track) || (!asked && isOutgrown(source, track))))
      return [trackClip(source, name, [name])];
    if (!areTheLayout) return [];
    // If the tracks only hold actions side by side, the clip is those actions, under the tracks' name.
    const action = actions.find((clip) => alike.some((track) => isOn(track, clip)));
    const aligned = new Set(alike.map(({ strips: [strip] }) => strip.start - strip.actionStart)).size === 1;
    // A track that is named after its action only stores that action, so the strip's influence is ignored.
    const shaped = action?.name !== name && alike.some(({ strips: [strip] }) => strip.shaped);
    const isDeclared = declared.some(({ parts }) => parts[0]?.part === action?.parts[0].part);
    return isDeclared ? [] : [action && aligned && !shaped ? { ...action, name } : trackClip(source, name, [name])];
  });
  return { clips, areTheLayout };
}
