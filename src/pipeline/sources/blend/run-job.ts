import { DOING } from "../../../blender/blenders.js";
import type { Installation } from "../../../blender/installations.js";
import type { JobOptions } from "../../../blender/job-runner.js";
import type { Document, Job, Results } from "../../../blender/jobs.js";
import type { Step } from "../../../cache/step.js";
import { placed } from "../../../diagnostics/failure.js";
import type { SourceTools } from "../common/source-request.js";

/** A .blend file as a job needs it. */
export interface JobFile {
  /** The file's name in messages. */
  name: string;
  blender: Installation;
  document: Document;
  /** Every file that opening the document reads. */
  reads: JobOptions["reads"];
}

type JobFor<Kind extends Job["kind"]> = Omit<Extract<Job, { kind: Kind }>, "document" | "kind"> & { kind: Kind };

/** Runs a job on a file. Its result counts only if no input file changed meanwhile. */
export function runJob<Kind extends Job["kind"]>(
  tools: SourceTools,
  file: JobFile,
  job: JobFor<Kind>,
  { clip, key }: { clip?: string; key?: string } = {},
): Promise<{ meta: Results[Kind]; payload: Uint8Array }> {
  const { blenders, signal, onWorked, longStep } = tools;
  const running = longStep(`${DOING[job.kind]}: ${clip ?? file.name}`, (report) =>
    blenders.run<Kind>(file.blender, onFile(job, file), { signal, report, reads: file.reads, key, onWorked }),
  );
  return guarded(tools, file, clip, running);
}

/** Like `runJob`, for a step whose result may never be read here. A farm's worker leaves it in the shared cache. */
export function runBulkyJob<Kind extends Job["kind"]>(
  tools: SourceTools,
  file: JobFile,
  job: JobFor<Kind>,
  { clip, key }: { clip?: string; key: string },
): ReturnType<Step<Results[Kind]>["make"]> {
  const { blenders, signal, onWorked } = tools;
  const running = blenders.runAndLeave?.<Kind>(file.blender, onFile(job, file), {
    signal,
    reads: file.reads,
    key,
    onWorked,
  });
  return running ? guarded(tools, file, clip, running) : runJob(tools, file, job, { clip, key });
}

function onFile<Kind extends Job["kind"]>(job: JobFor<Kind>, { document }: JobFile): Job & { kind: Kind } {
  return { ...job, document } as unknown as Job & { kind: Kind };
}

function guarded<Result>(
  { inputFiles }: SourceTools,
  file: JobFile,
  clip: string | undefined,
  running: Promise<Result>,
) {
  return placed({ file: file.name, ...(clip && { clip }) }, running).finally(() => inputFiles.assertUnchanged());
}
