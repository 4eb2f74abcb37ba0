import type { Installation } from "../../../blender/installations.js";
import type { JobOptions, JobRunner } from "../../../blender/job-runner.js";
import type { Job, Results } from "../../../blender/jobs.js";
import type { SharedResult } from "../../../cache/step.js";
import type { StepCache } from "../../../cache/step-cache.js";
import type { LongStep } from "../../../concurrency/progress.js";
import type { CharacterSettings } from "../../../config/character-settings.js";
import { displayPath } from "../../../config/paths.js";
import type { Project } from "../../../config/project.js";
import type { Diagnostic } from "../../../diagnostics/diagnostic.js";
import type { CharacterLocation } from "../discovery/discover.js";
import type { InputFiles } from "../discovery/input-files.js";
import type { SourceFiles } from "../discovery/source-files.js";

/** All that reading a character's sources may depend on. */
export interface SourceRequest {
  readonly character: CharacterLocation;
  readonly project: Pick<Project, "root" | "charactersDir" | "outDir" | "cacheDir" | "scripts" | "addons" | "limits">;
  readonly settings: Pick<
    CharacterSettings,
    | "spec"
    | "export"
    | "model"
    | "sources"
    | "costumes"
    | "palettes"
    | "layout"
    | "clips"
    | "names"
    | "unkeyed"
    | "namedBones"
    | "sockets"
    | "combat"
    | "toleranceMetres"
    | "body"
    | "placeOf"
  >;
}

/** The tools that do the reading. None of them affects a result. */
export interface SourceTools {
  readonly cache: StepCache;
  readonly blenders: JobRunner & Partial<RemoteRunner>;
  /** Every file must be read through this, so that a watch follows it and a save during the build is noticed. */
  readonly inputFiles: InputFiles;
  /** The signal is aborted when the attempt is over or a save has outdated it, so that its work stops. */
  readonly signal: AbortSignal;
  readonly longStep: LongStep;
  readonly onWorked?: JobOptions["onWorked"];
}

/** What the reader of one format works with. */
export interface SourceReader extends SourceRequest, SourceTools {
  readonly files: SourceFiles;
  readonly findings: Diagnostic[];
}

/** For a function that only chooses among a file's contents. With this, it can neither read a file nor run Blender. */
export type Chooser = Pick<SourceReader, keyof SourceRequest | "findings">;

/** The name of a file in messages. */
export function nameOf({ project }: { project: Pick<Project, "root"> }, path: string): string {
  return displayPath(project.root, path);
}

/** A job runner that works on other machines, and so can leave a result in the shared cache. */
export interface RemoteRunner {
  runAndLeave<Kind extends Job["kind"]>(
    blender: Installation,
    job: Job & { kind: Kind },
    options: JobOptions & { key: string },
  ): Promise<SharedResult<Results[Kind]>>;
}
