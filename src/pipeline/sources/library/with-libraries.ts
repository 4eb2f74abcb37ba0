/** Adds the clips of a character's libraries to its model's, and cuts the clips that settings ask for. */

import { digestOf } from "../../../cache/digest.js";
import { hasBones } from "../../../clip/rig.js";
import { warning } from "../../../diagnostics/diagnostic.js";
import { failure } from "../../../diagnostics/failure.js";
import { copyingFit, skeletonsOf } from "../../../retarget/choose-fit.js";
import type { Fit } from "../../../retarget/fit.js";
import type { BoneMap, CharacterSource, SourceClip } from "../common/source.js";
import type { SourceReader } from "../common/source-request.js";
import { isBlend } from "../discovery/formats.js";
import { type Cuts, takeOf } from "./cuts.js";
import { type Lending, lendClip } from "./lend-clip.js";
import { fitOf } from "./library-fit.js";
import type { Library } from "./read-library.js";

export async function withLibraries(
  reader: SourceReader,
  model: CharacterSource,
  libraries: readonly Library[],
  cuts: Cuts,
): Promise<CharacterSource> {
  const lendings = new Map<SourceClip, Lending>();
  const boneMaps: BoneMap[] = [];
  for (const library of libraries) {
    const { source, options } = library;
    if (hasBones(model.rig.nodes) && !hasBones(source.rig.nodes)) throw lendsNothing(source);
    reader.findings.push(...library.findings);
    const fit = source.clips.length > 0 ? fitOf(reader, library, model.rig) : undefined;
    if (!fit) continue;
    const lending = await lendingOf(reader, model, source, fit, [options, reader.settings.body]);
    for (const take of source.clips) lendings.set(take, lending);
    if (options.retarget || options.bones) boneMaps.push(boneMapOf(source, fit));
  }

  const takes = [...model.clips, ...lendings.keys()];
  const turnOf = (name: string): number | undefined => reader.settings.clips[name]?.turn;
  const used = new Set<SourceClip>();
  const cutClips: SourceClip[] = [];
  for (const [name, settings] of Object.entries(cuts)) {
    const take = takeOf(reader, name, settings, takes);
    used.add(take);
    const { range } = settings;
    const cut = { range, turnDegrees: turnOf(name) };
    const lending = lendings.get(take);
    const clip = lending ? lendClip(lending, take, cut) : { ...take, range: range ?? take.range, strayKey: undefined };
    const own = !lending && range && !isBlend(take.file.path) && (await ownLending(reader, model));
    const looped = own ? lendClip(own, take, cut).looped : clip.looped;
    cutClips.push({ ...clip, looped, name, declared: true });
  }
  const whole = takes
    .filter((take) => !used.has(take))
    .map((take) => {
      const lending = lendings.get(take);
      return lending ? lendClip(lending, take, { turnDegrees: turnOf(take.name) }) : take;
    });

  const clips = [...cutClips, ...whole];
  for (const [name, { turn }] of Object.entries(reader.settings.clips)) {
    if (turn === undefined || clips.some((clip) => clip.name === name && clip.given)) continue;
    const message = `clips.${name}.turn does nothing, because no library lends a clip of exactly that name.`;
    const fix = "Name the clip's take with action, or remove turn.";
    reader.findings.push(warning("unknown-clip", message, fix, reader.settings.placeOf(["clips", name, "turn"])));
  }
  return {
    ...model,
    clips,
    boneMaps,
    files: [...model.files, ...libraries.flatMap(({ source }) => source.files)],
    aliases: [...model.aliases, ...libraries.map(({ source }) => source.files[0].armature)],
  };
}

function lendsNothing({ files }: CharacterSource): Error {
  const fix = "If it is a prop, move it out of this character's files. Otherwise start its name with an underscore.";
  return failure("content", "no-armature", "The file has no armature.", fix, { file: files[0].name });
}

async function lendingOf(
  { cache }: SourceReader,
  model: CharacterSource,
  { rig, clips }: CharacterSource,
  fit: Fit,
  choices: unknown,
): Promise<Lending> {
  const theirs = clips[0].channels.value;
  const meshes = theirs.morphs.length > 0 ? await model.model.meshes.load() : [];
  const morphs = theirs.morphs.filter(([object, morph]) =>
    meshes.some(({ name, morphs: own }) => name === object && own.some((each) => each.name === morph)),
  );
  const isSampled = (object: string): boolean =>
    model.rig.nodes.some(({ kind, name, sampled }) => kind === "object" && name === object && sampled);
  const objects = fit.copiesObjects ? theirs.objects.filter(isSampled) : [];
  return { cache, model, rig, fit, objects, morphs, digest: digestOf([model.rig.nodes, rig, morphs, choices]) };
}

/** A model lends itself a take, so that a loop that is cut from it can be closed. */
async function ownLending(reader: SourceReader, model: CharacterSource): Promise<Lending | undefined> {
  const fit = copyingFit(skeletonsOf(model.rig.nodes, model.rig.nodes), false);
  return fit && lendingOf(reader, model, model, fit, null);
}

function boneMapOf({ files }: CharacterSource, { links }: Fit): BoneMap {
  const shown = [...links]
    .filter(([bone, { from }]) => !bone.isTip && !from.isTip)
    .sort(([a], [b]) => a.index - b.index);
  return {
    file: files[0].name,
    bones: shown.map(([{ name }, { from, toward }]) => ({
      name,
      follows: [from.name, ...(toward ? [toward.name] : [])],
    })),
  };
}
