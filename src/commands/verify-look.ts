/** Compares what a published bundle shows and hides, and its colours, with the source's own. */

import { digestOf, sha256 } from "../cache/digest.js";
import type { Surface } from "../clip/mesh.js";
import { framePoses, type Motion } from "../clip/motion.js";
import { type PropertyValues, propertiesIn, type RigProperty } from "../clip/properties.js";
import { type Diagnostic, error, note } from "../diagnostics/diagnostic.js";
import { list, quoted } from "../diagnostics/wording.js";
import { PrimitiveMode } from "../format/gltf-json.js";
import { isWorn } from "../format/wardrobe.js";
import type { Materials, MaterialsJson } from "../gltf/add-materials.js";
import type { BundlePlayer } from "../gltf/bundle-player.js";
import { visibilityOf } from "../gltf/bundle-properties.js";
import { isMadeFrom } from "../gltf/edit-materials.js";
import { groupBy } from "../math/group-by.js";
import type { Planned } from "../pipeline/bundle/open-bundle.js";
import { convertedMaterials } from "../pipeline/bundle/texture-steps.js";
import type { PlannedClip } from "../pipeline/plan/planned-clip.js";
import { type Attributes, BundleColors, imageFilesOf } from "../textures/bundle-colors.js";
import { READ_WARNINGS } from "./verify-skin.js";

const POINTS_PER_PRIMITIVE = 32;
const MOST_FRAMES_PER_CLIP = 4;
/** The mean difference over a material's points, as a share of the range from black to white as the eye sees it. */
const COLOR_TOLERANCE = 0.04;

/** The centre of one triangle. */
interface Point {
  mesh: string;
  material: number;
  corners: number[];
  attributes: Attributes;
}

interface PlayedClip {
  clip: PlannedClip;
  /** The properties on each whole frame that the source plays. */
  frames: { pose: number; values: PropertyValues }[];
}

/** `names` are the clips to compare. Each mesh and each material gets at most one finding. */
export async function compareLooks(
  player: BundlePlayer,
  planned: Planned,
  names: readonly string[],
): Promise<Diagnostic[]> {
  const { source, plan, parts } = planned;
  const { properties } = source.rig;
  const played: PlayedClip[] = [];
  for (const [index, clip] of plan.clips.entries()) {
    if (!names.includes(clip.name)) continue;
    const motion: Motion | false =
      properties.length > 0 && (await parts.motionOf(parts.inputs.clips[index]).load()).motion;
    const frames = framePoses(clip.times).map((pose) => ({
      pose,
      values: motion ? propertiesIn(motion, properties, pose) : [],
    }));
    played.push({ clip, frames });
  }
  return [...compareVisibility(player, source, played, plan.fps), ...(await compareSurfaces(player, planned, played))];
}

/**
 * A converted image differs from Blender's on purpose, and the build measures its encoding. So it must be the very one
 * that the source's image gives, and the colours are then worked out from the source's.
 */
async function compareSurfaces(
  player: BundlePlayer,
  planned: Planned,
  played: readonly PlayedClip[],
): Promise<Diagnostic[]> {
  const { inputs, tools } = planned.parts;
  const { textures } = inputs.options;
  const converted = textures && (await (await convertedMaterials(inputs.look.materials, textures, tools)).load());
  if (!played.every(({ clip }) => clip.source.probeColors))
    return compareMaterials(player, converted ?? (await inputs.look.materials.load()));
  // Clips change the materials themselves, which the colours will show.
  const stale =
    converted &&
    compareMaterials(player, { ...converted, json: { ...converted.json, materials: player.json.materials } });
  return stale?.length ? stale : compareColors(player, new BundleColors(player, converted?.originals), planned, played);
}

/** A source that cannot render has its materials passed on, so the bundle must have the very same. */
function compareMaterials(player: BundlePlayer, { json, images }: Materials): Diagnostic[] {
  const describe = ({ materials, textures, samplers }: MaterialsJson, files: Uint8Array[]): string =>
    digestOf([materials, textures, samplers, files.map((file) => sha256(file))]);
  const published = imageFilesOf(player).map(({ bytes }) => bytes);
  if (describe(player.json, published) === describe(json, images)) return [];
  return [error("look-differs", "The bundle's materials or textures are not the source's.", READ_WARNINGS)];
}

function compareVisibility(
  player: BundlePlayer,
  { rig: { properties }, costumes }: Planned["source"],
  played: readonly PlayedClip[],
  fps: number,
): Diagnostic[] {
  return properties.flatMap(({ kind, holder }, at) => {
    const read = visibilityOf(holder);
    // The source's own switch of costumes hides the mesh in every clip.
    const isSwitchedOff = () =>
      !isWorn(holder, costumes) && !played.some(({ frames }) => frames.some(({ values }) => values[at]?.[0]));
    for (const { clip, frames } of kind === "visibility" && !isSwitchedOff() ? played : []) {
      for (const { pose, values } of frames) {
        const [theirs, ours] = [values[at]?.[0], read(player, clip.name, clip.times[pose] / fps)?.[0] ?? 0];
        if (theirs === undefined || theirs === ours) continue;
        const message = `Blender ${theirs ? "shows" : "hides"} "${holder}" here, and the bundle does not.`;
        return error("look-differs", message, READ_WARNINGS, placeOf(clip, pose));
      }
    }
    return [];
  });
}

async function compareColors(
  player: BundlePlayer,
  colors: BundleColors,
  { source, plan }: Planned,
  played: readonly PlayedClip[],
): Promise<Diagnostic[]> {
  const { materials = [] } = player.json;
  const { model, rig } = source;
  const [meshes, surfaces, { approximated }] = await Promise.all([
    model.meshes.load(),
    model.surfaces.load(),
    model.materials.load(),
  ]);
  const skipped = materials
    .map(({ name = "" }) => name)
    .filter((name) => approximated.includes(name) || !colors.canReadImages);
  // Such a material takes the model's animation, which the costume's own file cannot show.
  const followsModel = ({ mesh, material }: Point): boolean =>
    source.meshes.some(({ name, isJoined }) => isJoined && name === mesh) &&
    rig.properties.some(({ kind, holder }) => kind === "material" && isMadeFrom(materials[material], holder));
  const points = surfaces
    .flatMap((surface, at) => pointsOn(surface, meshes[at].name))
    .filter(({ material }) => materials[material] && !skipped.includes(materials[material].name ?? ""))
    .filter((point) => !followsModel(point));

  const worst = new Map<number, { difference: number; finding: Diagnostic }>();
  const seen = new Set<string>();
  for (const { clip, frames } of played) {
    const own = points.filter(({ mesh }) => clip.source.meshNames.includes(mesh));
    const poses = own.length > 0 ? posesToRender(rig.properties, frames, clip.source.changesMaterials, seen) : [];
    if (poses.length === 0 || !clip.source.probeColors) continue;
    const probes = [...groupBy(own, ({ mesh }) => mesh)].map(([mesh, on]) => ({
      mesh,
      corners: on.flatMap(({ corners }) => corners),
    }));
    const rendered = await clip.source.probeColors(
      poses.map((pose) => clip.sourceFrames[pose]),
      probes,
    );
    for (const [step, pose] of poses.entries()) {
      const pairs = own.map(({ material, attributes }, at) => ({
        material,
        theirs: [...rendered.subarray((step * own.length + at) * 3).subarray(0, 3)],
        ours: colors.colorAt(material, attributes, clip.name, clip.times[pose] / plan.fps),
      }));
      for (const [material, read] of groupBy(
        pairs.filter(({ theirs }) => theirs[0] >= 0),
        (pair) => pair.material,
      )) {
        const difference = read.reduce((sum, { ours, theirs }) => sum + colorDifference(ours, theirs), 0) / read.length;
        if (difference <= (worst.get(material)?.difference ?? COLOR_TOLERANCE)) continue;
        const message = `The colour of material "${materials[material].name}" is ${Math.round(difference * 100)}% from Blender's.`;
        worst.set(material, {
          difference,
          finding: error("look-differs", message, READ_WARNINGS, placeOf(clip, pose)),
        });
      }
    }
  }
  const why = colors.canReadImages ? "the build only comes near to them" : "some image is neither PNG nor JPEG";
  const message = `The colours of ${list(quoted(skipped))} were not compared, because ${why}.`;
  const notes = skipped.length > 0 ? [note("not-verified", message, "Look at them in the preview.")] : [];
  return [...[...worst.values()].map(({ finding }) => finding), ...notes];
}

/**
 * Rendering is slow, so this picks the first frame and those on which a material's value is furthest from it. A frame is
 * passed over if one with the same values has been `seen`, unless the clip may change a material in some other way.
 */
function posesToRender(
  properties: readonly RigProperty[],
  frames: PlayedClip["frames"],
  changesMaterials: boolean,
  seen: Set<string>,
): number[] {
  const shading = [...properties.keys()].filter((at) => properties[at].kind === "material");
  const furthest = shading.map((at) => {
    const start = frames[0].values[at] ?? [];
    const distances = frames.map(({ values }) =>
      Math.hypot(...start.map((value, k) => value - (values[at]?.[k] ?? 0))),
    );
    return frames[distances.reduce((best, distance, index) => (distance > distances[best] ? index : best), 0)];
  });
  const fresh = [frames[0], ...furthest].filter(({ values }) => {
    const key = JSON.stringify(shading.map((at) => values[at]));
    return !seen.has(key) && seen.add(key);
  });
  const spread = changesMaterials ? [frames[frames.length >> 1], frames[frames.length - 1]] : [];
  return [...new Set([...fresh, ...spread])].slice(0, MOST_FRAMES_PER_CLIP).map(({ pose }) => pose);
}

function pointsOn({ primitives }: Surface, mesh: string): Point[] {
  return primitives.flatMap(({ json: { mode = PrimitiveMode.triangles, material = -1 }, corners, attributes }) => {
    const triangles = mode === PrimitiveMode.triangles ? corners.length / 3 : 0;
    const count = Math.min(triangles, POINTS_PER_PRIMITIVE);
    return Array.from({ length: count }, (_, index): Point => {
      const own = corners.subarray(Math.floor((index * triangles) / count) * 3).slice(0, 3);
      const centreOf: Attributes = (name) => {
        const attribute = attributes.find((each) => each.name === name);
        if (!attribute) return undefined;
        const [values, { width }] = [attribute.read(own), attribute];
        return Array.from({ length: width }, (_, k) => (values[k] + values[width + k] + values[2 * width + k]) / 3);
      };
      return { mesh, material, corners: [...own], attributes: centreOf };
    });
  });
}

/** A glow that is brighter than white is compared by its ratio. */
function colorDifference(a: readonly number[], b: readonly number[]): number {
  const brightest = Math.max(1, ...a, ...b);
  return Math.max(
    ...a.map((value, k) => Math.abs(Math.sqrt(value / brightest) - Math.sqrt(Math.max(0, b[k]) / brightest))),
  );
}

function placeOf({ name, times, sourceFrames }: PlannedClip, pose: number) {
  return { clip: name, frame: times[pose] + 1, blenderFrame: Number(sourceFrames[pose].toFixed(2)) };
}
