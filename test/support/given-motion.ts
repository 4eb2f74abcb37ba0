/** Hands a character's own clips back to it as given motion. */

import { Digested } from "../../src/cache/step-inputs.js";
import { toGameSpace } from "../../src/passes/to-game-space.js";
import { readAndPlan } from "../../src/pipeline/compile.js";
import { framesOf } from "../../src/pipeline/sources/common/deformed.js";
import { floatsOf, layoutOf } from "../../src/pipeline/sources/common/sample-layout.js";
import type { CharacterSource, ClipPlaying, GivenMotion } from "../../src/pipeline/sources/common/source.js";
import type { SourceTools } from "../../src/pipeline/sources/common/source-request.js";
import { forEachCharacter, type RunOptions } from "../../src/session/each-character.js";

export class Opened {
  constructor(
    readonly source: CharacterSource,
    private readonly tools: SourceTools,
  ) {}

  clip(name: string) {
    return this.source.clips.filter((clip) => clip.name === name)[0];
  }

  /** Every node's matrix, every morph's weight and every property, on the frames. */
  async sample(clip: ClipPlaying, frames: readonly number[], morphs: [string, string][] = []) {
    const { nodes, properties, metresPerUnit } = this.source.rig;
    const rig = { nodes, properties, morphs: morphs.map(([object, name]) => ({ object, name, rest: 0, reach: 1 })) };
    const entry = await this.tools.cache.run(clip.sample("test", frames));
    const layout = layoutOf(rig, clip.channels.value);
    return toGameSpace(floatsOf(entry), { rig, layout, times: [...frames], metresPerUnit });
  }

  /** The clip's bones, with frames that are `pace` times as many. `edit` may change each pose's world matrices. */
  given(name: string, { pace = 1, morphs = [], objects = [], edit }: GivenOptions = {}): GivenMotion {
    const clip = this.clip(name);
    const poses = async (frames: readonly number[]) => {
      const own = frames.map((frame) => frame / pace);
      const { worlds, weights } = await this.sample(clip, own, morphs);
      const width = worlds.length / frames.length;
      for (const pose of frames.keys()) edit?.(worlds.subarray(pose * width, (pose + 1) * width));
      return { worlds, weights, report: { unsettled: [], failedDrivers: [], clippedMaterials: [] } };
    };
    return { fps: clip.file.fps * pace, objects, morphs, poses: new Digested(poses, `${name} ${pace} ${edit}`) };
  }

  /** The world position of every vertex on every frame, in one list. */
  async vertices(clip: ClipPlaying, frames: number[], meshNames: string[], simulate = false): Promise<number[]> {
    const simulation = simulate ? { loopStart: null } : undefined;
    const request = { clipFrames: frames, frames, meshNames, bendyBones: [], simulation };
    return framesOf(await clip.deform.value(request, "test"))
      .flatMap(({ meshes }) => meshes)
      .flatMap(({ world, positions }) =>
        Array.from(positions, (_, at) => {
          const [axis, start] = [at % 3, at - (at % 3)];
          return [0, 1, 2].reduce((sum, k) => sum + world[k * 3 + axis] * positions[start + k], world[9 + axis]);
        }),
      );
  }
}

interface GivenOptions extends Partial<Pick<GivenMotion, "morphs" | "objects">> {
  pace?: number;
  edit?(worlds: Float64Array): void;
}

/** Runs `use` on each character, while its Blenders are there. */
export async function withCharacters(options: RunOptions, use: (opened: Opened) => Promise<void>): Promise<void> {
  const { diagnostics } = await forEachCharacter(options, async (session, character, settings) => {
    const attempt = await session.attempt(character, settings, async (request, partial) =>
      use(new Opened((await readAndPlan(request, partial)).source, request.tools)),
    );
    if ("fault" in attempt) throw new Error(attempt.diagnostics.map(({ message }) => message).join("\n"));
    return attempt;
  });
  if (diagnostics.length > 0) throw new Error(diagnostics.map(({ message }) => message).join("\n"));
}

export function furthestApart(a: ArrayLike<number>, b: ArrayLike<number>): number {
  if (a.length !== b.length || a.length === 0) return Number.NaN;
  return Array.from(a).reduce((worst, value, at) => Math.max(worst, Math.abs(value - b[at])), 0);
}
