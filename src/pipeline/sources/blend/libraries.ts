import { dirname, relative, resolve, sep } from "node:path";
import type { Library, Survey } from "../../../blender/jobs.js";
import { placesOf } from "../../../blender/stored-paths.js";
import type { SourceReader } from "../common/source-request.js";
import { type Located, locate } from "./links.js";

/** A relative link is cached relative to its file, so that the cache survives a checkout at another path. */
export function portableLibraries(survey: Survey, blendPath: string): Survey {
  const folder = dirname(blendPath);
  const portable = ({ stored, path }: Library): string =>
    stored.startsWith("//") ? relative(folder, resolve(folder, path)).split(sep).join("/") : stored;
  return { ...survey, libraries: survey.libraries.map((library) => ({ ...library, path: portable(library) })) };
}

/** If a symbolic link leads to the .blend file, its artist may have opened it from either end of that link. */
export function locateLibraries(
  reader: SourceReader,
  libraries: readonly Library[],
  path: string,
  realPath: string,
): Promise<Located[]> {
  const folders = [dirname(realPath), dirname(path)];
  return Promise.all(
    libraries.map(({ name, stored, path: steps }) =>
      locate(reader, { kind: "library", name, stored, places: placesOf(stored, folders, steps) }, path),
    ),
  );
}
