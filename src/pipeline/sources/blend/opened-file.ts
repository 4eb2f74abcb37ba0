import type { Release } from "../../../blender/blend-header.js";
import type { Installation } from "../../../blender/installations.js";
import type { JobOptions } from "../../../blender/job-runner.js";
import type { Document, Survey } from "../../../blender/jobs.js";
import type { Located } from "./links.js";

/** A .blend file with its libraries found, and a Blender that can open them all. */
export interface OpenedFile {
  /** As the project reaches it. The document has the path behind any symbolic link. */
  path: string;
  /** As messages show it. */
  name: string;
  release: Release;
  blender: Installation;
  document: Document;
  /** The cache's view of the file: no part of it depends on where the project is. */
  keyInputs: Record<string, unknown>;
  libraries: Located[];
  /** The names of the images and other files that the document, `keyInputs` and `reads` account for. */
  linkedFiles: string[];
  /** Every file that opening the document reads. */
  reads: JobOptions["reads"];
  survey: Survey;
}
