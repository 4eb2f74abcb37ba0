import type { Release } from "../../../blender/blend-header.js";
import type { Installation } from "../../../blender/installations.js";
import type { JobOptions } from "../../../blender/job-runner.js";
import type { Document, Survey } from "../../../blender/jobs.js";
import type { Located } from "./links.js";

/** A .blend file with its libraries found, and a Blender that can open them all. */
export interface OpenedFile {
  /** The path by which the project reaches the file. `document` has the real path, behind any symbolic link. */
  path: string;
  /** The file's name in messages. */
  name: string;
  release: Release;
  blender: Installation;
  document: Document;
  /** The inputs that stand for the file in cache keys. They do not depend on where the project is. */
  keyInputs: Record<string, unknown>;
  libraries: Located[];
  /** The names of the images and other files that the document, `keyInputs` and `reads` account for. */
  linkedFiles: string[];
  /** Every file that opening the document reads. */
  reads: JobOptions["reads"];
  survey: Survey;
}
