import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { inBlender, removeFolder } from "./blender.js";
import { snapshot, writeFiles } from "./cli.js";
import { seeded, shuffled } from "./random.js";
import type { WarmBuilder } from "./warm-builder.js";

export const ALL_CLIPS = ["Combo", "Extra", "Spare", "Walk"];
export const HERO_SETTINGS = `
layout: actions
clips: { Combo: { tracks: [Layer] } }
export: { exporter: { export_extras: true } }
`;

interface Rebuilt {
  clips: string[];
  model: boolean;
}

const only = (...clips: string[]): Rebuilt => ({ clips, model: false });
const POSES = only(...ALL_CLIPS);
const MODEL = { clips: [], model: true };
const BOTH = { clips: ALL_CLIPS, model: true };

/** The edits of `edits.py` that change the output, with what Blender has to make again after each. */
export const EDITS: Record<string, Rebuilt> = {
  key: only("Walk"),
  handle: only("Walk"),
  interpolation: only("Walk"),
  easing: only("Walk"),
  "curve modifier": only("Walk"),
  "muted curve": only("Walk"),
  "muted group": only("Combo"),
  "key in a strip": only("Combo"),
  marker: only(),
  range: only("Walk"),
  cyclic: only("Walk"),
  rename: only(),
  deletion: only(),
  "new action": only("Nod"),
  "strip repeat": only("Combo"),
  "strip reversed": only("Combo"),
  "strip blend": only("Combo"),
  "frame rate": POSES,
  "unit scale": only(),
  constraint: POSES,
  "constraint's action": POSES,
  "helper object": POSES,
  "IK chain": POSES,
  "IK lock": POSES,
  "IK solver": POSES,
  "helper's parent": POSES,
  "helper's mesh": POSES,
  "helper's path": POSES,
  "scene property": POSES,
  "driver's curve": POSES,
  driver: POSES,
  "custom property": POSES,
  "custom property's default": POSES,
  "custom property's limit": POSES,
  "unkeyed pose": POSES,
  "inherit scale": POSES,
  "connected bone": POSES,
  "rest pose": BOTH,
  "object transform": BOTH,
  attachment: MODEL,
  vertex: MODEL,
  weight: MODEL,
  "vertex group's name": MODEL,
  "face's material": MODEL,
  "texture's wrapping": MODEL,
  UV: MODEL,
  "smooth shading": MODEL,
  "custom normals": MODEL,
  "vertex colour": MODEL,
  "shape key": MODEL,
  "shape key's value": BOTH,
  modifier: MODEL,
  "modifier's flipped UVs": MODEL,
  "flat curve": MODEL,
  material: MODEL,
  "material's extras": MODEL,
  "node value": MODEL,
  "packed image": MODEL,
  "texture file": MODEL,
  library: MODEL,
};

/** Those that only change what the artist is looking at. */
export const LOOKS = [
  "playhead",
  "selection",
  "active action",
  "Edit Mode on the mesh",
  "Edit Mode on the rig",
  "Rest Position",
  "hidden rig",
];

/** Fills `folder` with `base`, and with `<sequence>-<step>` for the character after each edit. */
export function writeVersions(folder: string, sequences: string[][]): Promise<undefined> {
  return inBlender(folder, `import edits\nedits.write_versions(${JSON.stringify(sequences)})`);
}

export function randomEdits(seed: number, length: number): string[] {
  return shuffled([...Object.keys(EDITS), ...LOOKS], seeded(seed)).slice(0, length);
}

export function checkOut(version: string, project: string, settings = HERO_SETTINGS): void {
  cpSync(version, join(project, "characters/hero"), { recursive: true });
  writeFiles(project, { "characters/hero/character.yaml": settings });
}

/** What the project's characters give in another folder, with an empty cache. */
export async function cleanOutput(builder: WarmBuilder, project: string): Promise<Record<string, string>> {
  const fresh = `${project}-clean`;
  removeFolder(fresh);
  cpSync(join(project, "characters"), join(fresh, "characters"), { recursive: true });
  expect((await builder.build(fresh)).cached).toBe(0);
  return snapshot(join(fresh, "out"));
}

/** Builds each version in turn over one cache, going back to an earlier one now and then as Undo would. */
export async function expectSequenceToMatchClean(builder: WarmBuilder, versions: string[], project: string) {
  const clean: Record<string, string>[] = [];
  const random = seeded(versions.length);
  for (const version of versions) {
    checkOut(version, project);
    await builder.build(project);
    clean.push(await cleanOutput(builder, project));
    expect(snapshot(join(project, "out")), version).toEqual(clean.at(-1));
    if (random() < 0.3) {
      const earlier = Math.floor(random() * clean.length);
      checkOut(versions[earlier], project);
      expect((await builder.build(project)).sampled).toBe(0);
      expect(snapshot(join(project, "out")), `back to ${versions[earlier]}`).toEqual(clean[earlier]);
    }
  }
}
