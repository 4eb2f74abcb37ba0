/** Turns whatever went wrong in the work on a character into findings that name the character. */

import { InputChanged } from "../blender/blenders.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { error, sortDiagnostics } from "../diagnostics/diagnostic.js";
import { ClipwrightError, failure } from "../diagnostics/failure.js";
import type { CharacterLocation } from "../pipeline/sources/discovery/discover.js";

export function ofCharacter({ id }: CharacterLocation, diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return sortDiagnostics(
    diagnostics.map(({ severity, code, ...rest }) => ({ severity, code, character: id, ...rest })),
  );
}

/** Turns any error into a failure, so that even a bug in Clipwright fails only one character. */
export function asFailure(thrown: unknown): ClipwrightError {
  if (thrown instanceof ClipwrightError) return thrown;
  if (thrown instanceof InputChanged) {
    return failure(
      "content",
      "unreadable-file",
      `${thrown.message} kept changing during the build.`,
      "Build again when nothing is writing to it.",
    );
  }
  const detail = thrown instanceof Error ? (thrown.stack ?? thrown.message) : String(thrown);
  return new ClipwrightError("content", [
    error(
      "internal-error",
      `Clipwright failed: ${detail}`,
      "This is a bug. Please report it, with the file if you can.",
    ),
  ]);
}
