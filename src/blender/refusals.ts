import { type ClipwrightError, failure } from "../diagnostics/failure.js";
import { count } from "../diagnostics/wording.js";
import type { Refusal } from "./answers.js";
import { EXPORT_AGAIN } from "./source-header.js";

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
    case "import-failed": {
      const fix = `${EXPORT_AGAIN} If other programs read it, try a newer Blender, or convert it to .glb.`;
      return failure("content", "unreadable-file", `Blender could not import it (${refusal.error}).`, fix);
    }
    case "unexpected-text": {
      const { line, found } = refusal;
      const message =
        found === null
          ? `The file is cut off at line ${line}.`
          : `The file is damaged: ${JSON.stringify(found)} does not belong on line ${line}.`;
      return failure("content", "unreadable-file", message, EXPORT_AGAIN);
    }
    case "wrong-frame-count": {
      const { stated, found } = refusal;
      const [fault, held] = found < stated ? ["cut off", Math.floor(found)] : ["damaged", Math.ceil(found)];
      const message = `The file is ${fault}: it states ${count(stated, "frame")}, and has the numbers for ${held}.`;
      const fix = `${EXPORT_AGAIN} If frames were added or removed by hand, correct its "Frames:" line.`;
      return failure("content", "unreadable-file", message, fix);
    }
    case "too-many-bones": {
      const message = `It has ${count(refusal.bones, "bone")}, and the limit is ${refusal.limit}.`;
      return failure("content", "limit", message, "Remove bones, or raise limits.bones.");
    }
    case "take-too-long": {
      const take = refusal.take ? `take "${refusal.take}"` : "motion";
      const message = `Its ${take} has ${count(refusal.frames, "frame")}, and the limit is ${refusal.limit}.`;
      return failure("content", "limit", message, "Export a shorter take, or raise limits.framesPerClip.");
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
