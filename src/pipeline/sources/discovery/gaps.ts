/** A gap is a path that may hold a character's files but cannot be read. A gap is never treated as a deleted file. */

import { readlinkSync, statSync } from "node:fs";
import { displayPath } from "../../../config/paths.js";
import { type Diagnostic, error } from "../../../diagnostics/diagnostic.js";
import { ClipwrightError, systemCode } from "../../../diagnostics/failure.js";

export type Gap = { path: string } & (
  | { cause: "empty" | "in-cloud" }
  | { cause: "link"; target: string }
  | { cause: "unreadable"; code?: string }
);

/** Undefined if the path can be reached, or if nothing at all is there. */
export function gapAt(path: string): Gap | undefined {
  try {
    statSync(path);
    return undefined;
  } catch (thrown) {
    const code = systemCode(thrown);
    try {
      return { path, cause: "link", target: readlinkSync(path) };
    } catch {
      return code === "ENOENT" || code === "ENOTDIR" ? undefined : { path, cause: "unreadable", code };
    }
  }
}

export function unreachable(root: string, gaps: readonly Gap[]): ClipwrightError {
  const findings = gaps.map((gap) => {
    const file = displayPath(root, gap.path);
    const [message, fix] = wordsFor(gap, file);
    return error("unreachable-source", `${message} Nothing was removed from the output.`, fix, { file });
  });
  return new ClipwrightError("machine", findings);
}

export function isAboutGap({ code }: Diagnostic): boolean {
  return code === "unreachable-source";
}

function wordsFor(gap: Gap, name: string): [message: string, fix: string] {
  switch (gap.cause) {
    case "link":
      return [
        `${name} is a link to ${gap.target}, which cannot be reached.`,
        "Connect the drive that holds it, or correct the link. If it is gone for good, delete the link.",
      ];
    case "empty":
      return [
        `The folder ${name} is empty, and its character is published but has no other source.`,
        "Connect the drive that holds its files, or restore them. To remove the character, delete its whole folder.",
      ];
    case "in-cloud":
      return [`${name} is in iCloud, and not on this disk.`, "In the Finder, choose Download Now on it."];
    case "unreadable":
      return [`${name} cannot be read (${gap.code}).`, "Check its permissions, and that its drive is connected."];
  }
}
