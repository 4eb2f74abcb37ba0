import { cpSync } from "node:fs";
import { join } from "node:path";
import { type AnimationClip, type Bone, Matrix4, type Object3D, Skeleton, SkinnedMesh } from "three";
import { retargetClip } from "three/examples/jsm/utils/SkeletonUtils.js";
import { writeFiles } from "../test/support/cli.js";
import {
  addedSlide,
  limbErrors,
  loadAnimated,
  PUBLIC_CHARACTERS,
  PUBLIC_MOTION,
  type Trace,
  trace,
} from "../test/support/retargeting.js";
import { carry, motionOf, rigOf, traceOf } from "../test/support/three-rigs.js";
import { clipwright, medianOf, percentile, printTable, seconds } from "./measure.js";

const LIBRARY = "universal-library/human-base-animations.glb";
const CHARACTER = "kaykit-knight";
const FPS = 30;
const RUNS = 5;

/** A library of 44 clips on a character with much shorter legs. Both stand in a T pose, as three.js needs. */
export async function retarget(folder: string, blender: string, characters: string): Promise<void> {
  const { mapSkeletons, skeletonsOf }: typeof import("../src/retarget/choose-fit.js") = await import(
    new URL("../dist/retarget/choose-fit.js", import.meta.url).href
  );
  const file = join(characters, "../motion", LIBRARY);
  const [source, target] = [await loadAnimated(file), await loadAnimated(join(characters, CHARACTER, "Knight.glb"))];
  const [from, onto] = [rigOf(source.root), rigOf(target.root)];
  const [theirJoints, ownJoints] = [PUBLIC_MOTION[LIBRARY].joints, PUBLIC_CHARACTERS[CHARACTER]];
  const truths = source.clips.map((clip) => traceOf(motionOf(from, clip, FPS).worlds, from.nodes, theirJoints));

  const fitOf = () => mapSkeletons({ ...skeletonsOf(from.nodes, onto.nodes), given: new Map(), body: {} }).fit;
  let ours: Float64Array[] = [];
  const ourSeconds = await medianOf(RUNS, () =>
    seconds(async () => {
      const fit = fitOf();
      ours = [];
      for (const clip of source.clips) ours.push((await carry(fit, motionOf(from, clip, FPS))).worlds);
    }),
  );

  // three.js is handed our map, the turn between each pair's axes, and the ratio of the hips' heights.
  const pairs = [...(fitOf()?.links ?? [])].map(([own, { from: first, toward = first }]) => [
    onto.bones[own.node],
    from.bones[toward.node],
  ]);
  const turnOf = ({ matrixWorld }: Object3D) => new Matrix4().extractRotation(matrixWorld);
  const [ownHips, theirHips] = pairs.filter(([{ name }]) => name === "hips")[0];
  const options = {
    fps: FPS,
    hip: theirHips.name,
    scale: ownHips.matrixWorld.elements[13] / theirHips.matrixWorld.elements[13],
    names: Object.fromEntries(pairs.map(([own, theirs]) => [own.name, theirs.name])),
    localOffsets: Object.fromEntries(
      pairs.map(([own, theirs]) => [own.name, turnOf(theirs).invert().multiply(turnOf(own))]),
    ),
  };
  const [theirMesh, ownMesh] = [from, onto].map(({ bones }) => {
    const mesh = new SkinnedMesh().add(bones[0]);
    mesh.bind(new Skeleton(bones as Bone[]));
    return mesh;
  });
  let theirs: AnimationClip[] = [];
  const theirSeconds = await medianOf(RUNS, () =>
    seconds(async () => {
      theirs = source.clips.map((clip) => retargetClip(ownMesh, theirMesh, clip, { ...options }));
    }),
  );
  ownMesh.skeleton.pose();

  cpSync(join(characters, CHARACTER, "Knight.glb"), join(folder, "characters/knight/Knight.glb"));
  const settings = { sources: [{ file, retarget: true }], names: { include: source.clips.map(({ name }) => name) } };
  writeFiles(folder, { "characters/knight/character.yaml": JSON.stringify(settings) });
  const buildSeconds = await seconds(() => clipwright(folder, blender, ["build"]));

  const rowOf = (name: string, time: number, traces: Trace[]): string[] => {
    const angles = traces.flatMap((own, at) => limbErrors(truths[at], own));
    const slides = traces.map((own, at) => addedSlide(truths[at], own, FPS, source.clips[at].name));
    const degrees = [0.5, 0.95].map((share) => `${percentile(angles, share).toFixed(1)}°`);
    const shares = [0.5, 1].map((share) => `${(percentile(slides, share) * 100).toFixed(2)}%`);
    return [
      name,
      (source.clips.length / time).toFixed(0),
      `${(theirSeconds / time).toFixed(1)}×`,
      ...degrees,
      ...shares,
    ];
  };
  const played = { root: ownMesh, clips: theirs };
  printTable("Retargeting", [
    ["", "Clips a second", "", "Limbs off, median", "95th percentile", "Added slide, median clip", "Worst clip"],
    rowOf(
      "SkeletonUtils.retargetClip",
      theirSeconds,
      theirs.map((clip, at) => trace(played, clip, ownJoints, truths[at].frames.length)),
    ),
    rowOf(
      "Clipwright",
      ourSeconds,
      ours.map((worlds) => traceOf(worlds, onto.nodes, ownJoints)),
    ),
  ]);
  console.log(
    `\nA whole build with an empty cache makes ${(source.clips.length / buildSeconds).toFixed(0)} clips a second.`,
  );
}
