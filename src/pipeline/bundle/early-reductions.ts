import pLimit from "p-limit";
import { digestOf } from "../../cache/digest.js";
import type { Step } from "../../cache/step.js";
import type { Digested } from "../../cache/step-inputs.js";
import type { Skeleton } from "../../clip/skeleton.js";
import type { Stretch } from "../../passes/find-stretch.js";

type ReductionOn<Meta> = (skeleton: Digested<Skeleton>) => Step<Meta>;

// The skeleton counts as settled once this many new clips in a row have stretched no node in a new way.
const CLIPS_TO_SETTLE = 6;

/**
 * Reduces clips while later ones are still being sampled. The skeleton is known only after the last clip, but the first
 * few clips usually decide it. A result stays in memory, and is used only by a step with exactly the same inputs, so a
 * wrong guess costs time and nothing else.
 */
export class EarlyReductions<Meta> {
  /** The results, by the digest of their step's inputs. */
  readonly #results = new Map<string, ReturnType<Step<Meta>["make"]>>();
  /** Only one clip's samples are loaded at a time. */
  readonly #inTurn = pLimit(1);
  readonly #stretches: Stretch[] = [];
  /** Each node that the clips stretch, with the way in which they do. */
  readonly #seen = new Set<string>();
  readonly #waiting: ReductionOn<Meta>[] = [];
  #calmClips = 0;
  #guess?: Digested<Skeleton>;

  /** Call this for every analysed clip. */
  noteStretch(stretch: Stretch): void {
    this.#stretches.push(stretch);
    const known = this.#seen.size;
    for (const [way, nodes] of Object.entries(stretch)) for (const node of nodes) this.#seen.add(`${way} ${node}`);
    if (this.#seen.size > known) this.stop();
  }

  /** Reduces a clip as soon as the skeleton has settled. */
  offer(skeletonOf: (stretches: Stretch[]) => Digested<Skeleton>, reductionOn: ReductionOn<Meta>): void {
    this.#waiting.push(reductionOn);
    if (++this.#calmClips < CLIPS_TO_SETTLE) return;
    this.#guess ??= skeletonOf(this.#stretches);
    for (const next of this.#waiting.splice(0)) this.#queue(next(this.#guess));
  }

  /** Drops the guess, and the reductions that have not started. */
  stop(): void {
    this.#inTurn.clearQueue();
    this.#calmClips = 0;
    this.#guess = undefined;
  }

  /** The same step, which takes its early result if there is one. */
  reusing(step: Step<Meta>): Step<Meta> {
    return { ...step, make: (key) => this.#results.get(digestOf(step.inputs)) ?? step.make(key) };
  }

  #queue(step: Step<Meta>): void {
    const start = () => {
      const digest = digestOf(step.inputs);
      const result = step.make(digest);
      this.#results.set(digest, result);
      return result;
    };
    // A failure is reported by the step that takes the result.
    this.#inTurn(start).catch(() => {});
  }
}
