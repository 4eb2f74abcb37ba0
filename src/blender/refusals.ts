import { type ClipwrightError, failure } from "../diagnostics/failure.js";
import type { Refusal } from "./answers.js";

const CORRECT_THE_OPTION = "Correct or remove it under export.exporter.";

/** Turns a worker's refusal into a message for the person who has to fix the file or the settings. */
export function refusalFailure(refusal: Refusal): ClipwrightError {
  switch (refusal.kind) {
    case "unreadable-file": {
      const cause = refusal.error
        .trim()
        .replace(/^Error: /, "")
        .replaceAll(refusal.path, "the file");
      const fix = "Open it in Blender and save it again, or restore it from its .blend1 backup.";
      return failure("content", "unreadable-file", `Blender could not open it: ${cause}`, fix);
    }
    case "unknown-exporter-options": {
      const message = `The glTF exporter of Blender ${refusal.blenderVersion} has no option ${refusal.options.join(", ")}.`;
      return failure("content", "exporter-option", message, CORRECT_THE_OPTION);
    }
    case "wrong-exporter-value":
      return failure("content", "exporter-option", refusal.error, CORRECT_THE_OPTION);
    case "unknown-job": {
      const message = `Clipwright's scripts for Blender have no job called "${refusal.job}".`;
      return failure("machine", "blender-error", message, "Install Clipwright again, since its files do not match.");
    }
  }
}
