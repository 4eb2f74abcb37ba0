import { fileURLToPath } from "node:url";

/**
 * Where one of Clipwright's own files is installed. This code is two folders below the package's root in `src`, in
 * `dist`, and in the command's bundle.
 */
export function inPackage(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}
