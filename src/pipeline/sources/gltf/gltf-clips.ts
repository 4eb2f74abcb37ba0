/** The clips of a glTF file, and how its model plays them or any other motion. */

import { digestOf } from "../../../cache/digest.js";
import { Digested } from "../../../cache/step-inputs.js";
import { runSliced } from "../../../concurrency/slices.js";
import { type Diagnostic, note, warning } from "../../../diagnostics/diagnostic.js";
import { list, quoted } from "../../../diagnostics/wording.js";
import { bytesOf } from "../../../gltf/packers.js";
import { BOX_NAME } from "../common/box-names.js";
import type { Deform } from "../common/deformed.js";
import { playGiven } from "../common/given-samples.js";
import type {
  ClipPlaying,
  GivenMotion,
  NamedClip,
  SampleChannels,
  SourceClip,
  SourceFileSummary,
  SourceModel,
} from "../common/source.js";
import { loneTakeName } from "../common/take-names.js";
import { deform } from "./deform.js";
import type { GltfCharacter } from "./gltf-character.js";
import { withAncestors } from "./node-tree.js";
import type { Take } from "./outline.js";
import { givenPoses, sampleTake, takePoses } from "./poses.js";

export class GltfClips {
  readonly summary: SourceFileSummary;
  readonly clips: SourceClip[];
  readonly #takes: Take[];
  /** The nodes whose keys can change the character. */
  readonly #relevant: Set<number>;
  readonly #channels: Digested<SampleChannels>;
  readonly #meshNames: string[];
  /** These stand for all that a pose depends on apart from its keys, and for that with the meshes. */
  readonly #nodesDigest: string;
  readonly #meshesDigest: string;

  constructor(
    private readonly character: GltfCharacter,
    model: SourceModel,
    private readonly signal: AbortSignal,
  ) {
    const { file, armature, objects, helpers } = character;
    const { outline, path, name } = file;
    this.summary = { path, name, fps: outline.fps, timeStretch: 1, armature: armature.name };
    this.#channels = new Digested(channelsOf(character));
    this.#meshNames = objects.filter(({ mesh }) => mesh !== undefined).map((object) => object.name);
    const morphNames = outline.meshes.map((mesh) => mesh.morphNames);
    this.#nodesDigest = digestOf([outline.nodes, outline.fps, morphNames, armature, objects, helpers]);
    this.#meshesDigest = digestOf([this.#nodesDigest, outline.skins, model.meshes, character.rig]);
    this.#relevant = withAncestors(outline, [...armature.bones, ...[...objects, ...helpers].map(({ node }) => node)]);
    this.#takes = outline.takes.filter(({ channels }) => channels.some(({ node }) => this.#relevant.has(node)));
    this.clips = this.#takes.map((take) => this.#clipOf(take));
  }

  play(motion: GivenMotion): ClipPlaying {
    const { character, signal } = this;
    const { channels, sample } = playGiven(character.rig, motion);
    const deformGiven: Deform = async (request, name) => {
      const poses = await givenPoses(character, motion, channels.value, request.frames, name);
      return character.file.read((file) => runSliced(deform(file, character, request, poses), { signal }));
    };
    const digest = digestOf([this.#meshesDigest, motion.poses, channels]);
    return { channels, sample, meshNames: this.#meshNames, deform: new Digested(deformGiven, digest) };
  }

  *findings(built: readonly NamedClip[]): Iterable<Diagnostic> {
    const { outline, name: file } = this.character.file;
    const leftOut = outline.takes.filter((take) => !this.#takes.includes(take)).map(({ name }) => name);
    if (leftOut.length > 0) {
      const message = `These animations move no part of the character, and are left out: ${list(quoted(leftOut), 20)}.`;
      yield note("action-left-out", message, "If one is meant for it, key its bones.", { file });
    }
    for (const { name: clip, source } of built) {
      // A clip that was cut from a take is another object, which plays in the same way.
      const { pointers = [] } = this.#takes[this.clips.findIndex(({ sample }) => sample === source.sample)] ?? {};
      if (pointers.length === 0) continue;
      const message = `KHR_animation_pointer is not read, so these values stay still: ${list(pointers)}.`;
      yield warning("extension-left-out", message, "Key them in a .blend file, or change them in the game.", {
        clip,
        file,
      });
    }
  }

  #clipOf(take: Take): SourceClip {
    const { file, objects } = this.character;
    const steps = take.jumps.flatMap(([node, frames]) => (this.#relevant.has(node) ? frames : []));
    return {
      name: this.#takes.length === 1 ? loneTakeName(take.name, file.path) : take.name,
      file: this.summary,
      origin: `animation "${take.name}" in ${file.name}`,
      range: take.range,
      markers: [],
      steps: [...new Set(steps)].sort((a, b) => a - b),
      cyclic: false,
      playback: { isWholeAction: false },
      changesMaterials: false,
      keyedBoxes: objects
        .filter(({ name, node }) => BOX_NAME.test(name) && take.moved.includes(node))
        .map(({ name }) => name),
      ...this.#playing(take),
    };
  }

  #playing(take: Take): ClipPlaying {
    const { character, signal } = this;
    const { file } = character;
    const channels = this.#channels;
    const deformTake: Deform = (request) =>
      file.read((decoded) =>
        runSliced(deform(decoded, character, request, takePoses(decoded, file.outline, take, request.frames)), {
          signal,
        }),
      );
    return {
      channels,
      sample: (name, frames) => ({
        kind: "poses",
        subject: name,
        bulky: true,
        inputs: {
          "its keys": take.digest,
          "its range or rate": digestOf(frames),
          "the choice of bones": channels,
          "the rig": this.#nodesDigest,
        },
        make: () =>
          file.read((decoded) => ({
            meta: { unsettled: [], failedDrivers: [], clippedMaterials: [] },
            payload: bytesOf(sampleTake(decoded, character, channels.value, take, frames)),
          })),
      }),
      meshNames: this.#meshNames,
      deform: new Digested(deformTake, digestOf([this.#meshesDigest, take.digest])),
    };
  }
}

function channelsOf({ rig, file, objects, withMorphs }: GltfCharacter): SampleChannels {
  const sampled = (kind: string): string[] =>
    rig.nodes.filter((node) => node.kind === kind && node.sampled).map(({ name }) => name);
  const morphs = objects.flatMap(({ name, mesh }) =>
    mesh === undefined ? [] : file.outline.meshes[mesh].morphNames.map((morph): [string, string] => [name, morph]),
  );
  return { bones: sampled("bone"), objects: sampled("object"), morphs: withMorphs ? morphs : [] };
}
