import { type ClipwrightError, failure } from "../../../diagnostics/failure.js";

export const EXPORT_AGAIN = "Export it again, or restore it from version control.";

export function unreadable(message: string, fix = EXPORT_AGAIN): ClipwrightError {
  return failure("content", "unreadable-file", message, fix);
}

/** `fault` completes the sentence "The file is damaged: …". */
export function damaged(fault: string): ClipwrightError {
  return unreadable(`The file is damaged: ${fault}.`);
}

export function refuseLfsPointer(bytes: Buffer, subject: string): void {
  if (bytes.toString("latin1", 0, 40).startsWith("version https://git-lfs"))
    throw unreadable(`${subject} is a Git LFS pointer, not the file itself.`, 'Run "git lfs pull".');
}
