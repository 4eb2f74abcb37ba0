import { type Diagnostic, error, type FindingLocation } from "./diagnostic.js";

/** Whose fault it is: a character's files, the command or its settings, or the machine. */
export type Fault = "content" | "usage" | "machine";

export const EXIT_STATUS: Record<Fault, 1 | 2 | 3> = { content: 1, usage: 2, machine: 3 };

/** An expected failure, which is shown as its diagnostics and never as a stack trace. */
export class ClipwrightError extends Error {
  override readonly name = "ClipwrightError";

  constructor(
    readonly fault: Fault,
    readonly diagnostics: readonly Diagnostic[],
  ) {
    super(diagnostics.map((item) => `${item.message} ${item.fix}`).join("\n"));
  }
}

export function failure(
  fault: Fault,
  code: string,
  message: string,
  fix: string,
  place?: FindingLocation,
): ClipwrightError {
  return new ClipwrightError(fault, [error(code, message, fix, place)]);
}

export function throwIfErrors(fault: Fault, diagnostics: readonly Diagnostic[]): void {
  const errors = diagnostics.filter((item) => item.severity === "error");
  if (errors.length > 0) throw new ClipwrightError(fault, errors);
}

/** Code may throw a value that is no error. */
export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

export function systemCode(thrown: unknown): string | undefined {
  return thrown instanceof Error && "code" in thrown && typeof thrown.code === "string" ? thrown.code : undefined;
}

const DISK_FULL = ["disk-full", "the disk is full", "Free some space, then build again."];
const NOT_WRITABLE = ["not-writable", "it is read-only or locked", "Allow writing there, or choose another folder."];
const WRITE_FAULTS: Record<string, string[]> = {
  ENOSPC: DISK_FULL,
  EDQUOT: DISK_FULL,
  EFBIG: DISK_FULL,
  EROFS: NOT_WRITABLE,
  EACCES: NOT_WRITABLE,
  EPERM: NOT_WRITABLE,
  EBUSY: NOT_WRITABLE,
};

/** Turns a failed write into a failure of the machine. Anything that is not a system error is returned unchanged. */
export function writeFailure(thrown: unknown, folder: string): unknown {
  const code = systemCode(thrown);
  if (!code || !(thrown instanceof Error)) return thrown;
  const [name, cause, fix] = WRITE_FAULTS[code] ?? ["not-writable", thrown.message, NOT_WRITABLE[2]];
  return failure("machine", name, `Could not write to ${folder}: ${cause}.`, fix);
}

/** Adds the file or the clip to a failure of the work, if the failure does not name one itself. */
export async function placed<Result>(place: FindingLocation, work: Promise<Result>): Promise<Result> {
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
