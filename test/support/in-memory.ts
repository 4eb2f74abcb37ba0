import { sha256 } from "./cli.js";

/** A manifest and data files with no bundles, and a reader over them. `files` can be changed under it. */
export function publishedInMemory(characters: Record<string, object>, entry: object = {}) {
  const files: Record<string, Uint8Array> = {};
  const listed = Object.entries(characters).map(([id, data]) => {
    const path = `${id}/${id}.json`;
    files[path] = Buffer.from(
      JSON.stringify({ formatVersion: 1, id, fps: 60, values: {}, joints: [], clips: {}, states: {}, ...data }),
    );
    const bundle = { path: `${id}/${id}.glb`, sha256: "", bytes: 0 };
    return [id, { bundle, data: { path, sha256: sha256(files[path]), bytes: files[path].length }, ...entry }];
  });
  files["manifest.json"] = Buffer.from(JSON.stringify({ formatVersion: 1, characters: Object.fromEntries(listed) }));
  const read = async (path: string): Promise<Uint8Array> => files[path] ?? Promise.reject(new Error("no such file"));
  return { files, read };
}
