import type { Oversight } from "../concurrency/slices.js";
import { failure } from "../diagnostics/failure.js";
import type { Release } from "./blend-header.js";
import type { FbxJob, FbxScene } from "./fbx-job.js";
import {
  type BlenderChoice,
  type GreetingStore,
  type Installation,
  Installations,
  startFailure,
} from "./installations.js";
import type { JobOptions, JobRunner } from "./job-runner.js";
import type { Job, Results } from "./jobs.js";
import { Pool, type Reply, StartFailed } from "./pool.js";
import { refusalFailure } from "./refusals.js";
import { WorkerLost, type WorkerOptions } from "./worker.js";

export interface BlendersOptions extends WorkerOptions {
  choice: BlenderChoice;
  jobs: number;
  store?: GreetingStore;
}

/** An input changed during a build. The results that were keyed on that input are void, and the build starts again. */
export class InputChanged extends Error {}

export const DOING: Record<(Job | FbxJob)["kind"], string> = {
  survey: "opening the file",
  inspect: "reading the rig",
  mesh: "reading a mesh",
  shapeKey: "reading a shape key",
  materials: "exporting the materials",
  texture: "encoding a texture",
  bake: "baking a material",
  colors: "reading colours",
  sample: "playing a clip",
  skin: "deforming the mesh",
  actions: "saving actions",
  fbx: "writing an FBX file",
};

const TRY_ANOTHER_BLENDER = "Try another Blender version with --blender, and report this with the file.";

/** Runs jobs on the project's Blenders, checks their answers, and turns each failure into a message. */
export class Blenders implements JobRunner {
  readonly installations: Installations;
  readonly #pool: Pool;

  constructor(options: BlendersOptions) {
    this.#pool = new Pool(options.jobs, options);
    this.installations = new Installations(options.choice, this.#pool, options.store);
  }

  get jobsSent(): number {
    return this.#pool.jobsSent;
  }

  assertPresent(): void {
    this.installations.executables();
  }

  warm(workers: number): void {
    this.#pool.warm(this.installations.executables()[0], workers);
  }

  choose(release: Release, except: readonly string[]): Promise<Installation> {
    return this.installations.choose(release, except);
  }

  close(): Promise<void> {
    return this.#pool.close();
  }

  run<Kind extends Job["kind"]>(
    blender: Installation,
    job: Job & { kind: Kind },
    options: Partial<JobOptions> = {},
  ): Promise<{ meta: Results[Kind]; payload: Uint8Array }> {
    return this.#answer<Kind>(blender, job, options);
  }

  writeFbx(blender: Installation, scene: FbxScene, options: Partial<JobOptions> = {}) {
    return this.#answer<"fbx">(blender, { kind: "fbx", scene }, options);
  }

  async #answer<Kind extends keyof Results>(
    blender: Installation,
    job: (Job | FbxJob) & { kind: Kind },
    { onWorked, ...oversight }: Partial<JobOptions>,
  ): Promise<{ meta: Results[Kind]; payload: Uint8Array }> {
    const { greeting, answer: sent, ms } = await this.#requestTwice(blender, job, oversight);
    onWorked?.(ms);
    if (!(await this.installations.confirm(blender, greeting)) || !sent) throw new InputChanged(blender.executable);
    const { checkAnswer } = await import("./answers.js");
    const answer = checkAnswer<Kind>(job.kind, sent.json);
    if ("result" in answer) return { meta: answer.result, payload: sent.payload };
    if ("refusal" in answer) throw refusalFailure(answer.refusal);
    if ("malformed" in answer) {
      const message = `Blender ${blender.version} gave an answer that Clipwright cannot read while ${DOING[job.kind]} (${answer.malformed}).`;
      throw failure("content", "blender-error", message, TRY_ANOTHER_BLENDER);
    }
    if (answer.diskFull)
      throw failure(
        "machine",
        "disk-full",
        "Blender ran out of space for temporary files.",
        "Free some space, then build again.",
      );
    const message = `Blender ${blender.version} failed while ${DOING[job.kind]}: ${answer.exception}`;
    throw failure("content", "blender-error", message, TRY_ANOTHER_BLENDER);
  }

  /** A worker may die for a reason other than its job, so the job is tried on a second worker before it is blamed. */
  async #requestTwice(blender: Installation, job: Job | FbxJob, oversight: Oversight): Promise<Reply> {
    const request = (): Promise<Reply> => this.#pool.request(blender.executable, job, oversight);
    try {
      return await request().catch((thrown) => {
        if (thrown instanceof StartFailed || (thrown instanceof WorkerLost && thrown.reason !== "timeout"))
          return request();
        throw thrown;
      });
    } catch (thrown) {
      throw thrown instanceof WorkerLost ? lostFailure(thrown, blender, job) : startFailure(thrown);
    }
  }
}

function lostFailure({ reason, how, lastLines }: WorkerLost, { version }: Installation, job: Job | FbxJob): Error {
  const doing = DOING[job.kind];
  if (reason === "timeout") {
    const fix = "Look for a heavy modifier or a script that never ends, or raise limits.jobSeconds.";
    return failure("content", "blender-timeout", `Blender ${version} hung while ${doing}: ${how}.`, fix);
  }
  if (reason === "killed") {
    const fix = "The machine may be short of memory: build again with a lower --jobs.";
    return failure("machine", "blender-killed", `Blender ${version} was killed twice while ${doing} (${how}).`, fix);
  }
  const message = `Blender ${version} crashed while ${doing} (${how}).${lastLines && ` Its last words: ${lastLines}`}`;
  return failure(
    "content",
    "blender-crashed",
    message,
    "Use the Blender version that saved the file, with --blender or the blender setting.",
  );
}
