import type { CharacterSettings } from "../config/character-settings.js";
import { displayPath } from "../config/paths.js";
import type { Project } from "../config/project.js";
import type { CharacterData, StateData, WindowData } from "../format/character-data.js";
import type { PartialBuild } from "../pipeline/compile.js";
import { poseCount } from "../pipeline/plan/clip-frames.js";
import type { Plan } from "../pipeline/plan/plan.js";
import type { PlannedClip } from "../pipeline/plan/planned-clip.js";
import type { SourceFileSummary } from "../pipeline/sources/common/source.js";
import { type CharacterLocation, listSources } from "../pipeline/sources/discovery/discover.js";
import { bakeStates, wantedClip } from "../spec/bake-states.js";
import { PLAIN_WINDOWS, readMarkers } from "../spec/markers.js";
import { type State, setting } from "../spec/state-table.js";
import { bakeTiming } from "../spec/timing.js";
import { BoxOutliner, type OutlinedBox } from "./outline-boxes.js";

/** A character as an editor needs it, so that the editor needs no rules of its own. */
export interface Outline {
  files: OutlinedFile[];
  /** `clips` and `states` are absent if the build failed before it had named the clips. */
  clips?: OutlinedClip[];
  states?: OutlinedState[];
  markers: MarkerForms;
  /** Absent if the character has no boxes, or if the build failed before it had baked them. */
  boxes?: OutlinedBox[];
}

interface OutlinedFile {
  /** The same path as in a diagnostic's `file`. */
  path: string;
  /** The file is the character's own, and not a file that its settings borrow. */
  own: boolean;
  armature?: string;
  /** A prop has its objects' names in place of an armature's. */
  objects?: string[];
  /** The number of game frames per Blender frame. */
  rate?: number;
}

interface OutlinedClip {
  name: string;
  frames: number;
  file: string;
  /** In Blender's frames. */
  range: [first: number, last: number];
  /**
   * What plays the clip on the armature: an action, NLA tracks or the timeline. All are absent if the armature is
   * still.
   */
  action?: string;
  slot?: string;
  tracks?: string[];
  timeline?: true;
  /** For a prop, every action that plays. An owner is named as in `OBJECT:Door`. */
  bindings?: { owner: string; action: string; slot?: string }[];
  /** The clip's range is its action's range, and changes with the action. */
  followsAction?: true;
  /** The clip that settings derive this clip from. */
  from?: string;
  /** The state that the clip was made for. */
  state?: string;
  /** Indices in the outline's `boxes`. A derived clip has none, since no editor shows it. */
  boxes?: number[];
}

interface OutlinedState extends Pick<StateData, "play" | "clip" | "fallbackTo" | "missing" | "actionable"> {
  name: string;
  length?: ExpectedLength;
  windows?: WindowData[];
  /** The spec or the settings give the windows, so markers cannot. */
  fixedWindows?: true;
  /** The action to create, if the state has no clip of its own. */
  newAction?: { name: string; frames?: number };
}

/** A clip's length, in game frames. A length that is not `required` is only the usual length. */
interface ExpectedLength {
  min: number;
  max?: number;
  required: boolean;
  text: string;
}

interface MarkerForms {
  /** The windows that are written as their name alone. */
  windows: string[];
  iasa: string;
  windowPrefix: string;
  eventPrefix: string;
  /** Absent if any event is allowed. An event with no `arguments` takes any argument. */
  events?: { name: string; arguments?: readonly string[] }[];
}

/** `build` is absent if the character's settings could not be read. @internal */
export function outline(
  project: Project,
  character: CharacterLocation,
  build?: PartialBuild & { settings: CharacterSettings },
): Outline {
  const own = listSources(character);
  const read = build?.source?.files ?? [];
  const files = [...new Set([...own, ...read.map(({ path }) => path)])].map((path) => {
    const file = read.find((other) => other.path === path);
    const rate = build?.plan && file && rateOf(build.settings, build.plan, file);
    const members = file?.objects ? { objects: file.objects } : { armature: file?.armature };
    return { path: displayPath(project.root, path), own: own.includes(path), ...members, rate };
  });
  const markers = markerForms(project);
  if (!build?.plan) return { files, markers };

  const { settings, source, plan, data } = build;
  const states = Object.entries(data?.states ?? draftStates(settings, plan));
  const boxOutliner = source && data?.boxes && new BoxOutliner(source, data, settings, project);
  const clips = plan.clips.map((clip) => outlineClip(clip, data, states, boxOutliner));
  return {
    files,
    clips,
    states: states.map(([name, baked]) => outlineState(name, baked, settings.states.get(name), plan)),
    markers,
    boxes: boxOutliner?.boxes,
  };
}

function rateOf({ retime }: CharacterSettings, { fps }: Plan, file: SourceFileSummary): number {
  return retime === "frames" ? 1 : Number((fps / file.fps).toPrecision(6));
}

function markerForms({ events }: Project): MarkerForms {
  return {
    windows: PLAIN_WINDOWS,
    iasa: "iasa",
    windowPrefix: "window:",
    eventPrefix: "event:",
    events:
      events && [...events].map(([name, allowed]) => (allowed === true ? { name } : { name, arguments: allowed })),
  };
}

/** The states of a character that failed before its clips were measured. */
function draftStates(settings: CharacterSettings, { clips, names }: Plan): CharacterData["states"] {
  const drafts = clips.map(({ name, pacing, markers }) => {
    const clip = { name, frames: poseCount(pacing) };
    return [name, { ...clip, marked: readMarkers(markers, clip).data }] as const;
  });
  return bakeStates(settings.states, new Map(drafts), names).states;
}

function outlineClip(
  planned: PlannedClip,
  data: CharacterData | undefined,
  states: readonly [string, StateData][],
  boxOutliner: BoxOutliner | undefined,
): OutlinedClip {
  const { name, from, source, settings, pacing } = planned;
  const { isWholeAction, ...playback } = source.playback;
  const users = states
    .filter(([, { clip, air, fallback }]) => !fallback && (clip === name || air === name))
    .map(([state]) => state);
  const state = users.includes(name) ? name : users[0];
  return {
    name,
    frames: data?.clips[name].frames ?? poseCount(pacing),
    file: source.file.name,
    range: [pacing.first, pacing.last],
    ...playback,
    followsAction: (isWholeAction && !settings.range) || undefined,
    from,
    state,
    boxes: from === undefined ? boxOutliner?.indicesOf(planned, state) : undefined,
  };
}

/** `state` is absent for an attack that only its markers declare. */
function outlineState(name: string, baked: StateData, state: State | undefined, { names }: Plan): OutlinedState {
  const { play, clip, fallback, fallbackTo, missing, windows, actionable } = baked;
  const outlined = { name, play, clip, fallbackTo, missing, windows, actionable };
  if (!state) return outlined;
  const length = expectedLength(state);
  return {
    ...outlined,
    length,
    fixedWindows: Boolean(state.own.windows ?? (state.spec.windows && !state.spec.defaultWindows)) || undefined,
    newAction: missing || fallback ? { name: wantedClip(state, names), frames: length?.min } : undefined,
  };
}

/** The lengths that the checks `clip-length` and `usual-length` accept. */
function expectedLength(state: State): ExpectedLength | undefined {
  const { spec, own } = state;
  const play = setting(state, "play");
  const { frames, windows } = bakeTiming(state, undefined).timing;
  const wanted = windows?.at(-1)?.clipLast ?? frames;
  const required = !spec.defaultWindows || own.windows !== undefined || own.frames !== undefined;
  if (play === "pose") return { min: 1, max: 1, required: true, text: "exactly 1" };
  if (wanted !== undefined && required) {
    // An exact clip may also hold the pose that follows it.
    if (play === "exact") return { min: wanted, max: wanted + 1, required, text: `exactly ${wanted}` };
    if (play === "tail") return { min: wanted, required, text: `at least ${wanted}` };
  }
  // If one of the character's values sets the length, the usual range applies to that value and not to the clip.
  const usual = spec.framesFrom && frames !== undefined ? undefined : spec.rules?.usualFrames;
  if (usual) return { min: usual[0], max: usual[1], required: false, text: `usually ${usual.join(" to ")}` };
  if (wanted === undefined) return undefined;
  return { min: wanted, max: play === "tail" ? undefined : wanted + 1, required: false, text: `usually ${wanted}` };
}
