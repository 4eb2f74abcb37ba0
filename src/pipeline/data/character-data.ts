import { swapSides } from "../../clip/sides.js";
import type { CharacterSettings } from "../../config/character-settings.js";
import { type Diagnostic, warning } from "../../diagnostics/diagnostic.js";
import { gatherFindings, type WithFindings } from "../../diagnostics/gather-findings.js";
import type { CharacterData, ClipData, EventData } from "../../format/character-data.js";
import { formatFor } from "../../format/manifest.js";
import { DEFAULT_LOOK } from "../../format/wardrobe.js";
import { bakeStates } from "../../spec/bake-states.js";
import { bakeCancels } from "../../spec/cancels.js";
import { type MarkedData, readMarkers } from "../../spec/markers.js";
import type { OwnClip } from "../../spec/timing.js";
import type { BundleSummary } from "../bundle/bundle.js";
import type { Planned } from "../bundle/open-bundle.js";
import type { Plan } from "../plan/plan.js";
import type { PlannedClip } from "../plan/planned-clip.js";
import { type BoxBakingRules, bakeBoxes } from "./boxes/bake-boxes.js";
import { bakeController, type ControllerRules } from "./controller/bake-controller.js";
import { bakeRigData, type RigDataSettings } from "./rig-data.js";

const FOOTSTEP = "footstep";
const ADDITIVE_CONVENTION = {
  translation: "base + delta",
  rotation: "base * delta",
  scale: "base * delta",
  weights: "base + delta",
} as const;

type EventPlaces = Pick<CharacterSettings, "writtenEvents" | "placeOf">;

/** The project's and the character's settings that the data file may depend on. */
export interface DataRules {
  id: string;
  project: BoxBakingRules["project"];
  settings: Pick<CharacterSettings, "spec" | "states" | "values"> &
    EventPlaces &
    RigDataSettings &
    ControllerRules &
    BoxBakingRules["settings"];
}

/** The fourth step of the pipeline: makes the data file, which has the clips, events, states, frame data and boxes. */
export function bakeData(
  planned: Planned,
  summary: BundleSummary,
  rules: DataRules,
): Promise<WithFindings<CharacterData>> {
  return gatherFindings(async (findings) => {
    const { source, plan } = planned;
    const { id, settings } = rules;
    const { clips, ownClips } = bakeClips(plan, summary, settings, findings);
    const { states, diagnostics } = bakeStates(settings.states, ownClips, plan.names);
    for (const diagnostic of diagnostics) findings.push(diagnostic);
    const hashes = summary.packs.map(({ name, sha256 }) => [name, { sha256 }]);
    const packs = hashes.length > 0 ? Object.fromEntries(hashes) : undefined;
    const data: CharacterData = {
      formatVersion: formatFor([{ packs }]),
      id,
      fps: plan.fps,
      values: { ...settings.values },
      joints: summary.joints,
      skin: summary.skin,
      costumes: source.costumes,
      palettes: source.palettes.length > 0 ? [DEFAULT_LOOK, ...source.palettes] : undefined,
      lods: summary.lods,
      ...bakeRigData(settings, source, summary),
      hitReactions: settings.spec.hitReactions,
      fidgets: settings.spec.fidgets,
      clips: Object.fromEntries(clips),
      packs,
      states,
    };
    for (const state of settings.states.values())
      states[state.name].cancels = bakeCancels(state, data, { findings, placeOf: settings.placeOf });
    return {
      ...data,
      controller: bakeController(settings, { data, names: plan.names, nodes: source.rig.nodes }, findings),
      boxes: await bakeBoxes(planned, data, rules, findings),
    };
  });
}

function bakeClips(plan: Plan, summary: BundleSummary, places: EventPlaces, findings: Diagnostic[]) {
  const clips = new Map<string, ClipData>();
  const ownClips = new Map<string, OwnClip>();
  const indices = new Map(plan.clips.map(({ name }, index) => [name, index]));
  const authored = new Map<string, MarkedData>();
  /** The data that markers and settings give a clip. A derived clip starts from the data of its source clip. */
  const authoredOf = (name: string): MarkedData => {
    const known = authored.get(name);
    if (known) return known;
    const index = indices.get(name) ?? 0;
    const [clip, { frames, loopStart }] = [plan.clips[index], summary.clips[index]];
    const { data, diagnostics } =
      clip.from === undefined
        ? readMarkers(clip.markers, { name, frames, loopStart })
        : { data: inherited(clip, authoredOf(clip.from), frames), diagnostics: [] };
    findings.push(...diagnostics);
    const marked = { ...data, events: eventsOf(clip, data.events, frames, places, findings) };
    authored.set(name, marked);
    return marked;
  };

  for (const [index, { name, from, settings, reference, pack }] of plan.clips.entries()) {
    const { frames, loopStart, errorMm, rootMotion, contacts, sync } = summary.clips[index];
    const marked = authoredOf(name);
    clips.set(name, {
      frames,
      loopStart,
      events: withFootsteps(marked.events, sync),
      errorMm,
      mirrorOf: settings.mirror ? from : undefined,
      additive: reference && { reference, ...ADDITIVE_CONVENTION },
      rootMotion,
      contacts,
      sync,
      pack,
    });
    ownClips.set(name, { name, frames, marked });
  }
  return { clips, ownClips };
}

function inherited({ settings, reference }: PlannedClip, source: MarkedData, frames: number): MarkedData {
  const sided = (text: string): string => (settings.mirror ? swapSides(text) : text);
  const ownNames = new Set(settings.events?.map(({ name }) => name));
  const events = source.events
    .map(({ name, frame, argument }) => ({ name: sided(name), frame, argument: argument && sided(argument) }))
    .filter(({ name, frame }) => frame <= frames && !ownNames.has(name));
  // An additive clip inherits no windows, since they would turn a clip that is only a layer into an attack.
  return reference ? { windows: [], events } : { ...source, events };
}

/** If an animator has placed any footstep events, the footsteps that were detected are not added. */
function withFootsteps(events: EventData[], landings: ClipData["sync"] = []): EventData[] {
  if (events.some(({ name }) => name === FOOTSTEP)) return events;
  const found = landings.map(({ name, frame }) => ({ name: FOOTSTEP, frame, argument: name }));
  return [...events, ...found].sort((a, b) => a.frame - b.frame);
}

/** Events in settings replace markers of the same name. */
function eventsOf(
  clip: PlannedClip,
  marked: readonly EventData[],
  frames: number,
  { writtenEvents, placeOf }: EventPlaces,
  findings: Diagnostic[],
): EventData[] {
  const written = (clip.settings.events ?? []).map(({ name, frame, argument }) => ({
    name,
    frame,
    argument: argument?.toString(),
  }));
  for (const late of clip.settings.events?.filter((event) => event.frame > frames) ?? []) {
    const { name, frame } = late;
    const message = `Event "${name}" is set for frame ${frame}, but the clip has ${frames}. It was left out.`;
    const place = placeOf(writtenEvents.find(({ entry }) => entry === late)?.path ?? []);
    findings.push(warning("event-outside-clip", message, "Correct its frame.", { clip: clip.name, frame, ...place }));
  }
  const keyOf = ({ name, frame, argument }: EventData): string => JSON.stringify([name, frame, argument]);
  const [writtenNames, writtenKeys] = [new Set(written.map(({ name }) => name)), new Set(written.map(keyOf))];
  const clashing = marked.filter((event) => writtenNames.has(event.name) && !writtenKeys.has(keyOf(event)));
  for (const { name, frame } of clashing) {
    const message = `The marker for event "${name}" differs from its settings, which are used.`;
    findings.push(warning("marker-clash", message, "Delete the marker, or the setting.", { clip: clip.name, frame }));
  }
  const kept = [
    ...marked.filter(({ name }) => !writtenNames.has(name)),
    ...written.filter(({ frame }) => frame <= frames),
  ];
  return kept.sort((a, b) => a.frame - b.frame);
}
