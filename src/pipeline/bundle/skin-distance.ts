/** Measures how far skinned meshes are from the source's, and says where and why. */

import { defineStep } from "../../cache/step.js";
import { Doubt } from "../../clip/mesh.js";
import { hasBones, type RigNode } from "../../clip/rig.js";
import { mapInOrder } from "../../concurrency/in-order.js";
import { furthestVertex, poseMesh, type VertexDistance } from "../../skin/posed-mesh.js";
import type { StepTools } from "./clip-steps.js";
import type { BoundMesh } from "./model-steps.js";
import { type SkinClip, type SkinClips, type SkinSubject, SUBJECT_LABELS, walkClip } from "./skin-poses.js";

export interface SkinPlace {
  mesh: string;
  clip: string;
  frame: number;
  blenderFrame: number;
}

/** Where a mesh is furthest from the source's own. */
export interface SkinDistance extends SkinPlace {
  metres: number;
  /** The bone that moves the vertex most, or a prop's object. */
  bone: string;
  /** The possible causes of the distance. */
  causes: string[];
}

export type InOneClip<Place> = Omit<Place, "clip">;

interface SkinMeasures {
  distances: SkinDistance[];
  /** Where the source's mesh has other vertices than the model's, so that the two cannot be compared. */
  remeshed: SkinPlace[];
}

type ClipMeasures = { [List in keyof SkinMeasures]: InOneClip<SkinMeasures[List][number]>[] };

// Enough clips to keep the Blenders busy, and few enough that their meshes fit in memory.
const CLIPS_AT_ONCE = 8;

const distanceStep = defineStep<SkinSubject & { clip: SkinClip }, ClipMeasures, StepTools & { name: string }>({
  kind: "skin check",
  labels: { ...SUBJECT_LABELS, clip: "the clip" },
  async make({ clip, ...subject }, { longStep, signal, name: clipName }) {
    const meshes = await subject.meshes.load();
    const worst = new Map<number, VertexDistance & { pose: number }>();
    const remeshed = new Map<number, InOneClip<SkinPlace>>();
    await longStep(`measuring the skin: ${clipName}`, (report) =>
      walkClip(
        subject,
        clip,
        ({ targets, row: pose, ...rigPose }) => {
          for (const [index, skin] of meshes.entries()) {
            const [target, { name }] = [targets[index], skin.mesh];
            const found = target && furthestVertex(skin.skinning, poseMesh(skin, rigPose, target));
            if (found && found.metres > (worst.get(index)?.metres ?? -1)) worst.set(index, { ...found, pose });
            if (!found && clip.meshNames.includes(name) && !remeshed.has(index))
              remeshed.set(index, placeOf(name, clip, pose));
          }
        },
        { signal, report },
      ),
    );
    const distances = [...worst].map(([index, found]) =>
      describeDistance(meshes[index], subject.rig.value.nodes, clip, found),
    );
    return { meta: { distances, remeshed: [...remeshed.values()] } };
  },
});

/** Gives the worst place of each mesh, over all the clips. */
export async function measureSkins(
  subject: SkinSubject,
  clips: SkinClips,
  tools: StepTools,
  label = (clip: string) => clip,
): Promise<SkinMeasures> {
  const steps = [...clips]
    .filter(([, { meshNames }]) => meshNames.length > 0)
    .map(([name, clip]) => ({ name, step: distanceStep(label(name), { ...subject, clip }, { ...tools, name }) }));
  await tools.cache.prefetch(steps.map(({ step }) => step));
  const all = await mapInOrder(steps, CLIPS_AT_ONCE, async ({ name: clip, step }): Promise<SkinMeasures> => {
    const { distances, remeshed } = (await tools.cache.run(step)).meta;
    return {
      distances: distances.map((each) => ({ ...each, clip })),
      remeshed: remeshed.map((each) => ({ ...each, clip })),
    };
  });
  const firstOfEach = <Place extends SkinPlace>(places: Place[]): Place[] =>
    places.filter(({ mesh }, at) => places.findIndex((other) => other.mesh === mesh) === at);
  return {
    distances: firstOfEach(all.flatMap(({ distances }) => distances).sort((a, b) => b.metres - a.metres)),
    remeshed: firstOfEach(all.flatMap(({ remeshed }) => remeshed)),
  };
}

type PlacedClip = Pick<SkinClip, "times" | "sourceFrames">;
type DescribedMesh = Pick<BoundMesh, "mesh" | "skinning" | "skinHazards">;

export function describeDistance(
  bound: DescribedMesh,
  nodes: readonly RigNode[],
  clip: PlacedClip,
  { metres, vertex, pose }: VertexDistance & { pose: number },
): InOneClip<SkinDistance> {
  const { mesh, skinning, skinHazards } = bound;
  let node = skinning ? skinning.nodes[vertex * skinning.limit] : mesh.node;
  const isRigged = hasBones(nodes);
  while (isRigged && (nodes[node].kind === "object" || nodes[node].segmentEnd !== undefined)) node = nodes[node].parent;
  const causes = [...vertexCauses(bound, vertex), ...skinHazards];
  return { ...placeOf(mesh.name, clip, pose), metres, bone: nodes[node].name, causes };
}

function placeOf(mesh: string, { times, sourceFrames }: PlacedClip, pose: number): InOneClip<SkinPlace> {
  return { mesh, frame: Math.round(times[pose]) + 1, blenderFrame: Number(sourceFrames[pose].toFixed(2)) };
}

function vertexCauses({ skinning }: DescribedMesh, vertex: number): string[] {
  const causes: Record<keyof typeof Doubt, string> = {
    overLimit: `more weights than the limit of ${skinning?.limit}`,
    unweighted: "unweighted vertices",
    bendyBone: "bendy bones",
    droppedBone: "weights on a bone that settings leave out",
  };
  const doubts = skinning?.doubts[vertex] ?? 0;
  return (Object.keys(Doubt) as (keyof typeof Doubt)[])
    .filter((name) => doubts & Doubt[name])
    .map((name) => causes[name]);
}
