/** Real published files as releases, for tests of publishing that need no Blender. */

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { filesOf } from "../../src/format/manifest.js";
import type { Release } from "../../src/output/publish/publisher.js";
import { removeFolder, temporaryFolder } from "./blender.js";
import { readManifest, sha256 } from "./cli.js";
import { STORED } from "./stored.js";

function made(path: string) {
  const content = readFileSync(join(STORED, path));
  return { sha256: sha256(content), bytes: content.length, content };
}

function release(id: string, out: string, storedId: string): Release {
  const { bundle, data } = readManifest(join(STORED, out)).characters[storedId];
  const { content: glb, ...summary } = made(join(out, bundle.path));
  return { id, bundle: summary, glb, data: made(join(out, data.path)).content.toString() };
}

export const firstRelease = (id: string): Release => release(id, "standard", "hero");

/** Its bundle and data differ from the first's, and it adds `SK.fbx`. */
export const secondRelease = (id: string): Release => ({
  ...release(id, "compact", "post"),
  fbx: { engine: "unreal", mesh: { name: "SK", ...made("compact/post/SK_post.9a5ed857f0a33373.fbx") }, clips: [] },
});

/** The paths that the manifest lists, and whose files are missing or are not what it says. */
export function mismatches(out: string): string[] {
  const files = Object.values(readManifest(out).characters).flatMap(filesOf);
  const hashAt = (path: string) => existsSync(join(out, path)) && sha256(readFileSync(join(out, path)));
  return files.filter((file) => hashAt(file.path) !== file.sha256).map(({ path }) => path);
}

export function folderForTest(): string {
  const folder = temporaryFolder();
  onTestFinished(() => removeFolder(folder));
  return folder;
}
