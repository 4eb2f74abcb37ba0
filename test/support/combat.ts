import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "vitest";
import { type Character, openLibrary } from "../../src/runtime/index.js";
import { sceneProject } from "./scenes.js";

/** Scenes whose Python has `combat.py`, and whose frame data is read as a server would read it. */
export function combatProject() {
  const project = sceneProject();
  const read = (path: string) =>
    path.endsWith(".glb") ? Promise.reject(new Error("No bundles here.")) : readFile(join(project.root, "out", path));
  return {
    ...project,
    scene(id: string, python: string, yaml?: string) {
      const made = project.scene(id, `from combat import *\n${python.replace(/^ {2}/gm, "")}`, yaml);
      return {
        ...made,
        /** The character must have come with exactly these warnings. */
        async load(...warnings: string[]): Promise<Character> {
          await made.open(...warnings);
          return (await openLibrary(read)).loadFrameData(id);
        },
      };
    },
    /** The points must be within the default tolerance of those that `record` wrote. */
    expectAsRecorded(name: string, points: readonly (readonly number[])[]): void {
      const truth: number[][] = JSON.parse(readFileSync(join(project.root, `${name}.json`), "utf8"));
      expect(points).toHaveLength(truth.length);
      const errors = points.map((point, at) => Math.hypot(...point.map((value, axis) => value - truth[at][axis])));
      expect(Math.max(...errors) * 1000, name).toBeLessThan(0.5);
    },
  };
}

export function framesTo(last: number, first = 1): number[] {
  return Array.from({ length: last - first + 1 }, (_, at) => first + at);
}

/** The frames, up to `last`, on which a query gives a box of that name. */
export function framesWith(name: string, last: number, boxesAt: (frame: number) => { name: string }[]): number[] {
  return framesTo(last).filter((frame) => boxesAt(frame).some((box) => box.name === name));
}
