import { nearestJoint } from "../common/nearest-joint.js";
import { planRig } from "../common/plan-rig.js";
import type { CharacterSource, ClipPlayback, ListedMesh, SourceClip, SourceFileSummary } from "../common/source.js";
import type { Chooser, SourceReader } from "../common/source-request.js";
import { stemOf } from "../discovery/formats.js";
import { boxesKeyedIn, boxesOf, strayBoxFindings } from "./box-empties.js";
import { ClipPlayer } from "./clip-player.js";
import { findClips } from "./find-clips.js";
import { changesMaterials, describeOrigin, type FoundClip } from "./found-clip.js";
import { playOnModel } from "./given-playing.js";
import { hazardsByObject, reshapingByObject } from "./hazards.js";
import { reportKeys } from "./key-findings.js";
import { lostChannelFindings, simulationFindings } from "./loss-findings.js";
import { isStandIn } from "./objects.js";
import { type BlendSource, openSources } from "./open-sources.js";
import { chooseValues, propertiesOf } from "./plan-properties.js";
import { readModel } from "./read-model.js";
import { rehearsalOf } from "./rehearsal.js";
import { reportRestPoses } from "./rest-poses.js";
import { rigFactsOf } from "./rig-facts.js";
import { describeStrayKey } from "./stray-keys.js";

/** Reads a character from its .blend files. */
export async function readBlendFiles(reader: SourceReader): Promise<CharacterSource> {
  const sources = await openSources(reader);
  const { model } = sources;
  const values = chooseValues(reader, sources);
  const facts = rigFactsOf(sources);
  const planned = planRig(reader, facts);
  const rig = { ...planned, properties: propertiesOf(values, planned.nodes, model) };
  reader.findings.push(...simulationFindings(reader, model), ...strayBoxFindings(reader, sources));
  const found = findClips(reader, sources);
  const sourceModel = await readModel(reader, model);

  const players = new Map(
    sources.all.map((source) => [source, new ClipPlayer(reader, source, model, { rig, values }, sourceModel)]),
  );
  const [modelPlayer] = players.values();
  const foundOf = new Map<SourceClip, FoundClip>();
  for (const clip of found) {
    const player = players.get(clip.source);
    if (player) foundOf.set(toSourceClip(clip, player), clip);
  }

  return {
    rig,
    model: sourceModel,
    clips: [...foundOf.keys()],
    boxes: boxesOf(model, rig),
    meshes: listedMeshes(model, reader.settings.export.morphs),
    palettes: [],
    skinHazards: hazardsByObject(sources, reader.settings.export),
    reshaping: reshapingByObject(sources, reader.settings.export),
    files: sources.all.map(summaryOf),
    aliases: [stemOf(model.file.path), model.armature.name],
    boneNames: model.armature.bones,
    jointNear: (bone) => nearestJoint(bone, facts.bones, rig.nodes),
    play: (motion) => playOnModel({ reader, model, rig, player: modelPlayer }, motion),
    blender: model.file.blender,
    rehearsal: () => rehearsalOf(found, players, model),
    review(built) {
      const clips = built.flatMap(({ name, source }) => {
        const own = foundOf.get(source);
        return own ? [{ name, found: own }] : [];
      });
      const chooser: Chooser = { ...reader, findings: [] };
      const given = built.flatMap(({ name, source }) =>
        source.given ? [{ name, found: { source: model, parts: [] } }] : [],
      );
      reportKeys(chooser, clips, given);
      for (const source of new Set(clips.map((clip) => clip.found.source))) {
        reportRestPoses(chooser, source, model, rig);
        const own = clips.map((clip) => clip.found).filter((clip) => clip.source === source);
        chooser.findings.push(...lostChannelFindings(chooser, source, own));
      }
      return chooser.findings;
    },
  };
}

function listedMeshes({ objects, inspection }: BlendSource, withMorphs: boolean): ListedMesh[] {
  return objects
    .filter(({ isEmpty }) => !isEmpty)
    .map(({ id, name, collections }) => {
      const { morphs = [] } = (withMorphs && inspection.objects.find((object) => object.id === id)) || {};
      return { name, collections, morphs: morphs.map((morph) => morph.name) };
    });
}

function toSourceClip(found: FoundClip, player: ClipPlayer): SourceClip {
  const { name, declared, source, range, markers, steps, cyclic } = found;
  return {
    name,
    declared,
    file: summaryOf(source),
    origin: describeOrigin(found),
    range,
    markers,
    steps,
    cyclic,
    strayKey: describeStrayKey(found),
    playback: playbackOf(found),
    channels: player.channels,
    sample: (clipName, frames) => player.sample(found, clipName, frames),
    meshNames: player.meshNames,
    deform: player.deformer(found),
    changesMaterials: changesMaterials(found),
    keyedBoxes: boxesKeyedIn(found),
    probeColors: (frames, probes) => player.probeColors(player.playing(found, frames), name, probes),
    blender: source.file.blender,
  };
}

function summaryOf({ file, home, armature, objects }: BlendSource): SourceFileSummary {
  const { path, name, survey } = home;
  return {
    path,
    name,
    fps: survey.fps,
    timeStretch: survey.timeStretch,
    armature: armature.name,
    objects: isStandIn(armature) ? objects.map((object) => object.name) : undefined,
    release: file.release,
  };
}

function playbackOf({ source, take, parts }: FoundClip): ClipPlayback {
  const rig = source.inspection.owners[0].id;
  const isProp = isStandIn(source.armature);
  const played = take.kind === "actions" ? parts : [];
  const leader = isProp ? played.at(0) : played.find(({ part }) => part.owners.includes(rig));
  const bindings = played.flatMap(({ action, part }) =>
    part.owners.map((owner) => ({ owner, action: action.name, slot: part.slot ?? undefined })),
  );
  return {
    action: leader?.action.name,
    slot: leader?.part.slot ?? undefined,
    tracks: take.kind === "tracks" ? take.tracks : undefined,
    timeline: take.kind === "timeline" || undefined,
    bindings: isProp && leader ? bindings : undefined,
    isWholeAction:
      parts.length === leader?.action.parts.length && parts.every(({ action }) => action === leader.action),
  };
}
