import { resolve } from "node:path";
import { releaseOf, releaseText } from "../../../blender/blend-header.js";
import type { ClipSettings } from "../../../config/character-schema.js";
import { type Diagnostic, warning } from "../../../diagnostics/diagnostic.js";
import { failure } from "../../../diagnostics/failure.js";
import { list, quoted, suggest } from "../../../diagnostics/wording.js";
import { groupBy } from "../../../math/group-by.js";
import { markerMeaning } from "../../../spec/markers.js";
import { narrowed } from "../common/narrowed.js";
import type { Chooser } from "../common/source-request.js";
import { stemOf } from "../discovery/formats.js";
import { findActionClips } from "./action-clips.js";
import { DEFAULT_ACTION_NAME } from "./default-names.js";
import type { FoundClip } from "./found-clip.js";
import { layOut } from "./layout.js";
import { isDrivenByFrame, playsSomething, timelineClip, trackClip } from "./nla-clips.js";
import type { BlendSource, BlendSources } from "./open-sources.js";
import { findTakeClips } from "./take-clips.js";

// Blender 2.50 replaced the animation system, and Blender 5.0 does not convert animation from before 2.50.
const FIRST_MODERN_RELEASE = 250;

/** Finds every clip in a character's files, under the name that it has in its file. */
export function findClips(chooser: Chooser, sources: BlendSources): FoundClip[] {
  // An imported file is always read by itself.
  const { takes } = sources.model.home.survey;
  if (takes) return findTakeClips(chooser, sources.model, takes);

  const { clips: settings, names } = chooser.settings;
  const asked = new Set([...names.include, ...Object.values(settings).flatMap(({ action }) => action ?? [])]);
  const actions = new Map<BlendSource, FoundClip[]>();
  for (const source of sources.all) {
    refuseEmptyActions(source);
    reportSceneMarkers(chooser, source);
    const found = findActionClips(source, (action) => asked.has(action));
    chooser.findings.push(...found.diagnostics);
    actions.set(source, found.clips);
  }

  const declared = Object.entries(settings).flatMap(([name, clip]) => declaredClip(chooser, name, clip, actions) ?? []);
  const [ofModel, ...ofOthers] = sources.all.map((source) =>
    layOut(
      chooser,
      source,
      actions.get(source) ?? [],
      declared.filter((clip) => clip.source === source),
    ),
  );
  const inModel = new Set(ofModel.filter(isLocal).map(identityOf));
  const byFile = [ofModel, ...ofOthers.map((clips) => clips.filter((clip) => !inModel.has(identityOf(clip))))];
  const clips = [...declared, ...withoutCopies(byFile.length > 1 ? byFile.flatMap(namedAfterFile) : ofModel)];
  if (clips.length === 0 && isDrivenByFrame(sources.model)) chooser.findings.push(unplayedDrivers(sources.model));
  return clips;
}

function unplayedDrivers({ home }: BlendSource): Diagnostic {
  const message = "A driver changes the prop as the timeline plays, but no action says how long that lasts.";
  const fix =
    "Put scene markers such as Spin_START and Spin_END around the frames, or give a clip a range in character.yaml.";
  return warning("channel-lost", message, fix, { file: home.name });
}

/** The clip that settings declare with an action, tracks or a range. Undefined if they only adjust a clip. */
function declaredClip(
  chooser: Chooser,
  name: string,
  settings: ClipSettings,
  actions: ReadonlyMap<BlendSource, FoundClip[]>,
): FoundClip | undefined {
  const { action, tracks, range, file } = settings;
  if (!action && !tracks && !range) return undefined;
  const sources = [...actions.keys()].filter(
    ({ home }) => file === undefined || home.path === resolve(chooser.character.folder, file),
  );
  const unknown = (key: string, value: string, choices: string[]): Error =>
    failure(
      "content",
      "unknown-name",
      `clips.${name}.${key} is "${value}", which the character does not have.`,
      suggest(value, choices),
      chooser.settings.placeOf(["clips", name, key]),
    );
  if (file !== undefined && sources.length === 0)
    throw unknown(
      "file",
      file,
      [...actions.keys()].map(({ home }) => `${stemOf(home.path)}.blend`),
    );

  const own = sources.flatMap((source) => actions.get(source) ?? []);
  let choices = withoutCopies(own.filter((clip) => clip.name === (action ?? name)));
  if (action && choices.length === 0)
    throw unknown(
      "action",
      action,
      own.map((clip) => clip.name),
    );
  if (tracks) {
    const namesIn = ({ inspection }: BlendSource): string[] =>
      inspection.owners.flatMap((owner) =>
        owner.tracks.filter(({ strips }) => strips.length > 0).map((track) => track.name),
      );
    const holders = sources.filter((source) => tracks.every((track) => namesIn(source).includes(track)));
    const all = sources.flatMap(namesIn);
    if (holders.length === 0)
      throw unknown("tracks", tracks.find((track) => !all.includes(track)) ?? tracks.join(", "), all);
    choices = holders.map((source) => trackClip(source, name, tracks));
  } else if (range && choices.length === 0) {
    choices = sources.map((source) => timelineClip(source, name, range)).filter(playsSomething);
    if (choices.length === 0)
      throw failure(
        "content",
        "unknown-name",
        `clips.${name} has a range, but nothing plays on the timeline.`,
        "Name the clip's action too.",
        chooser.settings.placeOf(["clips", name, "range"]),
      );
  }
  if (choices.length > 1) {
    throw failure(
      "content",
      "duplicate-clip",
      `clips.${name} could come from ${list(
        choices.map(({ source }) => source.home.name),
        6,
        "or",
      )}.`,
      "Give the clip a file.",
      chooser.settings.placeOf(["clips", name]),
    );
  }
  return { ...choices[0], name, declared: true, ...(range ? { range, rangeFromKeys: false } : {}) };
}

/** If `Walk.blend` has only one clip of its own, with a default name such as `ArmatureAction`, the clip is `Walk`. */
function namedAfterFile(clips: readonly FoundClip[]): FoundClip[] {
  const isAlone = clips.filter(isLocal).length === 1;
  return clips.map((clip) =>
    isAlone && isLocal(clip) && clip.kind === "action" && DEFAULT_ACTION_NAME.test(clip.name)
      ? { ...clip, name: stemOf(clip.source.home.path) }
      : clip,
  );
}

/** Whether the clip's actions belong to its file. Borrowed actions do, though they are linked into the model's file. */
function isLocal({ parts, source }: FoundClip): boolean {
  return source.file.document.borrowFrom !== null || parts.every(({ action }) => action.library === null);
}

function identityOf({ name, kind, range, markers, parts }: FoundClip): string {
  return JSON.stringify([name, kind, range, markers, parts.map(({ part }) => part.digest)]);
}

/** Linking or appending a rig brings its actions along. The same action in several files is one clip. */
function withoutCopies(clips: readonly FoundClip[]): FoundClip[] {
  return [...groupBy(clips, identityOf).values()].map((copies) => narrowed(copies, isLocal)[0]);
}

function refuseEmptyActions({ inspection, home, file }: BlendSource): void {
  const empty = inspection.actions
    .filter(({ parts }) => parts.every(({ curveCount }) => curveCount === 0))
    .map(({ name }) => name);
  const isOld = home.release < FIRST_MODERN_RELEASE;
  const isNew = home.release > releaseOf(file.blender.version) && empty.length === inspection.actions.length;
  if (empty.length === 0 || !(isOld || isNew)) return;
  const message = `The file is so ${isOld ? "old" : "new"} that its actions (${list(quoted(empty))}) load with no keys in Blender ${file.blender.version}.`;
  const fix = isOld
    ? "Open it in Blender 3.6, check that it plays, and save it."
    : `Install Blender ${releaseText(home.release)} or later.`;
  throw failure("content", "empty-actions", message, fix, { file: home.name });
}

function reportSceneMarkers(chooser: Chooser, { home }: BlendSource): void {
  const misplaced = home.survey.markers.filter(({ name }) => markerMeaning(name)).sort((a, b) => a.frame - b.frame);
  if (misplaced.length === 0) return;
  const message = `${list(quoted(misplaced.map(({ name }) => name)))} ${misplaced.length > 1 ? "are scene markers" : "is a scene marker"}, and only an action's own markers reach the game.`;
  const fix =
    "In the Action Editor, select the markers and choose Marker > Make Markers Local. Marker > Show Pose Markers makes new ones local.";
  chooser.findings.push(warning("scene-marker", message, fix, { file: home.name, blenderFrame: misplaced[0].frame }));
}
