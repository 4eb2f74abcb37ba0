/** Adds the meshes of a costume's file to the model, as if the model's own file had them. */

import type { Step } from "../../../cache/step.js";
import { Lazy } from "../../../cache/step-inputs.js";
import type { Surface } from "../../../clip/mesh.js";
import type { Diagnostic } from "../../../diagnostics/diagnostic.js";
import { joinMaterials } from "../../../gltf/join-materials.js";
import type { CharacterSource, ModelMesh, SourceModel, SourceRig } from "../common/source.js";
import type { SourceReader } from "../common/source-request.js";
import { playWithCostume } from "./costume-playing.js";
import { type FittedCostume, refuseForeignWeights } from "./fit-costume.js";
import { materialNames } from "./material-names.js";

export function joinCostume(reader: SourceReader, model: CharacterSource, costume: FittedCostume): CharacterSource {
  const { source, names } = costume;
  const renamed = <Value>(byName: Record<string, Value>): Record<string, Value> =>
    Object.fromEntries([...names].flatMap(([name, own]) => (Object.hasOwn(byName, name) ? [[own, byName[name]]] : [])));
  const originals = new Map(model.clips.map((clip) => [playWithCostume(reader, model.rig, costume, clip), clip]));
  return {
    ...model,
    rig: joinedRig(model.rig, costume),
    playedRig: model.playedRig ?? model.rig,
    model: joinedModel(reader, model, costume),
    clips: [...originals.keys()],
    // No clip gives weights for these meshes' morphs, so none is listed for a later costume to follow.
    meshes: [
      ...model.meshes,
      ...[...names.values()].map((name) => ({ name, collections: [], morphs: [], isJoined: true })),
    ],
    palettes: [...new Set([...model.palettes, ...source.palettes])],
    skinHazards: { ...model.skinHazards, ...renamed(source.skinHazards) },
    reshaping: { ...model.reshaping, ...renamed(source.reshaping) },
    files: [...model.files, source.files[0]],
    review: (built) =>
      model.review(built.map((clip) => ({ ...clip, source: originals.get(clip.source) ?? clip.source }))),
  };
}

/** Each rigid mesh gets a node after the model's own, which moves with its parent. */
function joinedRig(rig: SourceRig, { costume, source, names, leaders }: FittedCostume): SourceRig {
  const nodes = [...rig.nodes];
  const placements = Object.entries(source.rig.placements).flatMap(([id, { node, bake }]) => {
    if (node < 0) return [[idOf(costume, id), { node, bake }]];
    const name = names.get(source.rig.nodes[node].name);
    if (name === undefined) return [];
    nodes.push({ ...source.rig.nodes[node], name, parent: leaders[node], sampled: false });
    return [[idOf(costume, id), { node: nodes.length - 1, bake }]];
  });
  return { ...rig, nodes, placements: { ...rig.placements, ...Object.fromEntries(placements) } };
}

function idOf(costume: string, id: string): string {
  return JSON.stringify([costume, id]);
}

function joinedModel({ cache }: SourceReader, model: CharacterSource, costume: FittedCostume): SourceModel {
  const [ours, theirs] = [model.model, costume.source.model];
  const { names, morphLeaders } = costume;
  const choice = [costume.costume, [...names], morphLeaders, costume.source.rig.deformers, model.rig.deformers];
  const isWorn = ({ name }: ModelMesh): boolean => names.has(name);
  const step: Step<Diagnostic[]> = {
    kind: "model with a costume",
    subject: costume.costume,
    inputs: { "the model": ours.step.inputs, "the costume's file": theirs.step.inputs, "a finding": ours.findings },
    make: async () => ({ meta: (await Promise.all([ours.findings.load(), theirs.findings.load()])).flat() }),
  };
  return {
    step,
    meshes: combined([ours.meshes, theirs.meshes], choice, (own, added) => [
      ...own,
      ...added.filter(isWorn).map((mesh) => wornMesh(model, costume, mesh)),
    ]),
    surfaces: combined(
      [ours.surfaces, theirs.surfaces, theirs.meshes, materialNames(cache, ours.materials, costume.costume)],
      choice,
      (own, added, meshes, { length }) => [
        ...own,
        ...added.filter((_, at) => isWorn(meshes[at])).map((surface) => afterMaterials(surface, length)),
      ],
    ),
    materials: combined([ours.materials, theirs.materials], null, joinMaterials),
    findings: cache.lazy(step).map(null, ({ meta }) => meta),
  };
}

/** Like its parts, the value can be keyed on their content. `choice` stands for whatever else `combine` reads. */
function combined<Values extends unknown[], Value>(
  parts: { [At in keyof Values]: Lazy<Values[At]> },
  choice: unknown,
  combine: (...values: Values) => Value,
): Lazy<Value> {
  return new Lazy(
    async () => combine(...((await Promise.all(parts.map((part) => part.load()))) as Values)),
    () => [parts, choice],
    async () => [await Promise.all(parts.map((part) => part.byContent())), choice],
  );
}

function wornMesh(model: CharacterSource, costume: FittedCostume, mesh: ModelMesh): ModelMesh {
  const { names, morphLeaders, source } = costume;
  refuseForeignWeights(model, costume, mesh);
  const leaderOf = (morph: string) => (Object.hasOwn(morphLeaders, morph) ? morphLeaders[morph] : undefined);
  return {
    ...mesh,
    id: idOf(costume.costume, mesh.id),
    name: names.get(mesh.name) ?? mesh.name,
    groupNames: mesh.groupNames.map((bone) => (Object.hasOwn(source.rig.deformers, bone) ? bone : "")),
    morphs: mesh.morphs.map((morph) => ({ ...morph, follows: leaderOf(morph.name) })),
  };
}

/** The surface, for a list of materials in which its own come after so many others. */
function afterMaterials(surface: Surface, count: number): Surface {
  const primitives = surface.primitives.map(({ json: { material, palettes, ...json }, ...primitive }) => ({
    ...primitive,
    json: {
      ...json,
      material: material === undefined ? undefined : material + count,
      palettes: palettes && Object.fromEntries(Object.entries(palettes).map(([name, own]) => [name, own + count])),
    },
  }));
  return { ...surface, primitives };
}
