import { DOING } from "../../../blender/blenders.js";
import type { Installation } from "../../../blender/installations.js";
import type { JobOptions } from "../../../blender/job-runner.js";
import type { Document, Job, Results } from "../../../blender/jobs.js";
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
export async function runJob<Kind extends Job["kind"]>(
  { blenders, inputFiles, signal, longStep }: SourceTools,
  file: JobFile,
  job: JobFor<Kind>,
  { clip, key }: { clip?: string; key?: string } = {},
): Promise<{ meta: Results[Kind]; payload: Uint8Array }> {
  const whole = { ...job, document: file.document } as unknown as Job & { kind: Kind };
  try {
    const running = longStep(`${DOING[job.kind]}: ${clip ?? file.name}`, (report) =>
      blenders.run<Kind>(file.blender, whole, { signal, report, reads: file.reads, key }),
    );
    return await placed({ file: file.name, ...(clip && { clip }) }, running);
  } finally {
    inputFiles.assertUnchanged();
  }
}
