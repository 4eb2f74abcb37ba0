import type { JobRunner } from "../../../blender/job-runner.js";
import type { Job, Results } from "../../../blender/jobs.js";
import type { StepCache } from "../../../cache/step-cache.js";
import type { CharacterSettings } from "../../../config/character-settings.js";
import { displayPath } from "../../../config/paths.js";
import type { Project } from "../../../config/project.js";
import type { Diagnostic, Place } from "../../../diagnostics/diagnostic.js";
import { ClipwrightError } from "../../../diagnostics/failure.js";
import type { ClipRunner } from "../../bundle/clip-work.js";
import type { InputFiles } from "../common/input-files.js";
import type { CharacterLocation } from "../discovery/discover.js";
import type { OpenedFile } from "./open-file.js";

/** What one attempt at building one character works with. */
export interface Context {
  readonly project: Project;
  readonly character: CharacterLocation;
  readonly settings: CharacterSettings;
  readonly blenders: JobRunner & Partial<ClipRunner>;
  readonly steps: StepCache;
  readonly inputs: InputFiles;
  /** Findings so far, which are reported whether or not the build succeeds. */
  readonly diagnostics: Diagnostic[];
  /** Set when the attempt is over, so that its queued jobs are dropped. */
  readonly signal: AbortSignal;
  progress(done: number, total: number): void;
}

type JobFor<Kind extends Job["kind"]> = Omit<Extract<Job, { kind: Kind }>, "document" | "kind"> & { kind: Kind };

/** Runs a job on a file. Its result counts only if no input changed meanwhile. */
export async function runJob<Kind extends Job["kind"]>(
  context: Context,
  file: Pick<OpenedFile, "blender" | "document" | "name" | "reads">,
  job: JobFor<Kind>,
  { clip, key }: { clip?: string; key?: string } = {},
): Promise<{ meta: Results[Kind]; payload: Uint8Array }> {
  const whole = { ...job, document: file.document } as unknown as Job & { kind: Kind };
  try {
    const order = { signal: context.signal, reads: file.reads, key };
    return await placed(
      { file: file.name, ...(clip && { clip }) },
      context.blenders.run<Kind>(file.blender, whole, order),
    );
  } finally {
    context.inputs.assertUnchanged();
  }
}

/** Who takes the work on clips off this process. Workers run no code of the project's, so with passes no one can. */
export function clipCrewOf({ blenders, project }: Context): ClipRunner | undefined {
  return blenders.delegate && project.passes.length === 0 ? (blenders as ClipRunner) : undefined;
}

/** Says where a failure happened, if it does not say so itself. */
export async function placed<Result>(place: Place, work: Promise<Result>): Promise<Result> {
  try {
    return await work;
  } catch (thrown) {
    if (!(thrown instanceof ClipwrightError) || thrown.fault !== "content") throw thrown;
    throw new ClipwrightError(
      thrown.fault,
      thrown.diagnostics.map((item) => ({ ...place, ...item })),
    );
  }
}

export function nameOf({ project }: Pick<Context, "project">, path: string): string {
  return displayPath(project.root, path);
}
