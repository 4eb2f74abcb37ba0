/** The files in test/fixtures that releases wrote. */

import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { REPO, removeFolder, temporaryFolder } from "./blender.js";

export const STORED = join(REPO, "test/fixtures/format-1");

export const storedText = (path: string): string => readFileSync(join(STORED, path), "utf8");

export interface BlenderPose {
  heads: Record<string, number[]>;
  /** The lowest corner of the box around the skin, then the highest. */
  bounds: number[];
}

/** Each action's frames. */
export const BLENDER_POSES: Record<string, BlenderPose[]> = JSON.parse(storedText("blender-poses.json"));

/** A copy of the project for one test, with a stored output as its `out`. */
export function storedProject(out: "standard" | "compact"): string {
  const root = temporaryFolder();
  onTestFinished(() => removeFolder(root));
  cpSync(join(STORED, "project"), root, { recursive: true });
  cpSync(join(STORED, out), join(root, "out"), { recursive: true });
  return root;
}

export const STORED_2 = join(REPO, "test/fixtures/format-2");

/** Each action's frames, of the character `lamp` in format 2's project. */
export const LAMP_POSES: Record<string, { skin: number[][]; fist: number[]; spark?: boolean; glow?: number }[]> =
  JSON.parse(readFileSync(join(STORED_2, "blender-poses.json"), "utf8"));
