import { isAbsolute, relative, sep } from "node:path";

/** The name of a file in messages: relative to the project where it is inside, with forward slashes. */
export function displayPath(root: string, path: string): string {
  return isInside(root, path) ? relative(root, path).split(sep).join("/") || "." : path;
}

export function isInside(folder: string, path: string): boolean {
  const steps = relative(folder, path);
  return steps.split(sep)[0] !== ".." && !isAbsolute(steps);
}
