/** Turns a build's files into values. Whatever is wrong with one becomes an error that names it. */

import { FORMAT_VERSIONS, gameFilesOf, LATEST_FORMAT, type Manifest } from "../format/manifest.js";
import { RuntimeError } from "./errors.js";

/**
 * Runs work that trusts a file's content. A file that has its hash is wrong only if something has changed both it and
 * the manifest, which is too rare for every game to carry a schema.
 */
export function trusting<Result>(path: string, work: () => Result): Result {
  try {
    return work();
  } catch (cause) {
    throw cause instanceof RuntimeError ? cause : damaged(path, { cause });
  }
}

export function damaged(path: string, options?: ErrorOptions): RuntimeError {
  return new RuntimeError("format", `${path} is damaged, or was changed after the build. Build it again.`, options);
}

export function parseVersioned<Json>(bytes: Uint8Array, path: string): Json {
  let json: { formatVersion?: unknown } | null;
  try {
    json = JSON.parse(new TextDecoder().decode(bytes));
  } catch (cause) {
    const hint = "If it is a web page, the server did not find the file. If it is cut off, build again.";
    throw new RuntimeError("format", `${path} is not JSON. ${hint}`, { cause });
  }
  const version = json?.formatVersion;
  if (FORMAT_VERSIONS.some((known) => known === version)) return json as Json;
  const problem =
    typeof version === "number"
      ? `is in format ${version}, and this runtime reads up to ${LATEST_FORMAT}. Update clipwright`
      : "was not written by Clipwright";
  throw new RuntimeError("format", `${path} ${problem}.`);
}

/** No hash guards the manifest, so its shape is checked. */
export function parseManifest(bytes: Uint8Array, path: string): Manifest {
  const manifest = parseVersioned<Manifest>(bytes, path);
  if (!manifest.characters)
    throw new RuntimeError("format", `${path} is not a manifest. Give the address of manifest.json.`);
  const areFilesListed = trusting(path, () =>
    Object.values(manifest.characters)
      .flatMap(gameFilesOf)
      .every((file) => typeof file.path === "string" && typeof file.sha256 === "string"),
  );
  if (!areFilesListed) throw damaged(path);
  return manifest;
}
