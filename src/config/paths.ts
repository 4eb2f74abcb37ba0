import { lstatSync, realpathSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";

/** A file's name in messages. Inside the project, it is the relative path with forward slashes. */
export function displayPath(root: string, path: string): string {
  return isInside(root, path) ? relative(root, path).split(sep).join("/") || "." : path;
}

/** Where a file really is. Inside the project, the path starts with `root` even if that is itself a symbolic link. */
export function followLinks(root: string, path: string): string {
  const [realRoot, real] = [realpathSync(root), realpathSync(path)];
  return isInside(realRoot, real) ? join(root, relative(realRoot, real)) : real;
}

/** Unlike `existsSync`, this is true for a broken link. A file that cannot be reached must not be treated as absent. */
export function existsEvenIfBroken(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}

export function isInside(folder: string, path: string): boolean {
  const steps = relative(folder, path);
  return steps.split(sep)[0] !== ".." && !isAbsolute(steps);
}
