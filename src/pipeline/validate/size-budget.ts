import type { CharacterSettings } from "../../config/character-settings.js";
import type { Project } from "../../config/project.js";
import { type Diagnostic, error } from "../../diagnostics/diagnostic.js";
import { sizeText } from "../../diagnostics/display.js";
import { count, list, quoted } from "../../diagnostics/wording.js";
import type { CharacterData } from "../../format/character-data.js";
import { readGlb } from "../../format/glb.js";
import { type AnimationJson, type GltfJson, MESHOPT, WIDTH_OF_TYPE } from "../../format/gltf-json.js";
import { dataText } from "../data/data-text.js";

interface Part {
  name: string;
  bytes: number;
  /** The names of the part's members, heaviest first. */
  members?: string[];
  fix: string;
}

export interface BudgetRules {
  project: Pick<Project, "profile">;
  settings: Pick<CharacterSettings, "budgetBytes">;
}

const MOST_NAMED = 3;
const LEAST_NAMED_BYTES = 1000;

/** Returns an error if the published files would exceed the character's budget. The error says what weighs most. */
export async function checkBudget(
  { settings, project }: BudgetRules,
  bundleBytes: number,
  data: CharacterData,
  loadGlb: () => Promise<Uint8Array | undefined>,
): Promise<Diagnostic[]> {
  if (settings.budgetBytes === undefined) return [];
  const allowed = Math.round(settings.budgetBytes);
  const dataBytes = Buffer.byteLength(dataText(data));
  const measured = bundleBytes + dataBytes;
  if (measured <= allowed) return [];

  const glb = await loadGlb();
  const frameData: Part = { name: "frame data", bytes: dataBytes, fix: "Leave clips out with names.exclude" };
  const parts = [...(glb ? partsOf(glb) : []), frameData]
    .sort(heaviestFirst)
    .filter(({ bytes }, index) => index === 0 || bytes >= LEAST_NAMED_BYTES);
  const [{ members = [], fix }] = parts;
  const message = [
    `Its files weigh ${sizeText(measured)}, which is ${count(measured - allowed, "byte")} over its budget:`,
    `${list(parts.map(({ name, bytes }) => `${name} ${sizeText(bytes)}`))}.`,
    ...(members.length > 0 ? [`Heaviest of the ${parts[0].name}: ${list(quoted(members.slice(0, MOST_NAMED)))}.`] : []),
  ].join(" ");
  const compact = project.profile === "compact" ? "" : " The compact profile makes meshes and clips smaller.";
  return [error("size-budget", message, `${fix}, or raise budgetMb.${compact}`, { measured, allowed, unit: "bytes" })];
}

function partsOf(glb: Uint8Array): Part[] {
  const { images = [], animations = [], accessors, bufferViews } = readGlb<GltfJson>(glb).json;
  const stored = (view: number): number => (bufferViews[view].extensions?.[MESHOPT] ?? bufferViews[view]).byteLength;
  const keysOf = (clips: AnimationJson[]) =>
    [...new Set(clips.flatMap(({ samplers }) => samplers.flatMap(({ input, output }) => [input, output])))].map(
      (index) => accessors[index],
    );

  const textures = images.map(({ name = "", bufferView = 0 }) => ({ name, bytes: stored(bufferView) }));
  const textureBytes = sum(textures.map(({ bytes }) => bytes));
  const keys = keysOf(animations);
  const keyViews = new Set(keys.flatMap(({ bufferView }) => bufferView ?? []));
  // Channels and accessors are JSON, which for short clips outweighs the keys.
  const clipBytes = keys.length > 0 ? sum([...keyViews].map(stored)) + JSON.stringify([animations, keys]).length : 0;
  // Clips share their buffers, so they are ranked by what their keys would weigh alone.
  const clips = animations.map((clip) => ({
    name: clip.name,
    bytes: sum(keysOf([clip]).map((key) => key.count * WIDTH_OF_TYPE[key.type] * Float32Array.BYTES_PER_ELEMENT)),
  }));
  return [
    { name: "textures", bytes: textureBytes, members: ranked(textures), fix: "Use smaller images" },
    { name: "clips", bytes: clipBytes, members: ranked(clips), fix: "Allow a larger toleranceMm" },
    {
      name: "meshes and skeleton",
      bytes: glb.length - textureBytes - clipBytes,
      fix: "Use fewer vertices or shape keys",
    },
  ];
}

function ranked(items: readonly { name: string; bytes: number }[]): string[] {
  return items.toSorted(heaviestFirst).flatMap(({ name }) => name || []);
}

function heaviestFirst(a: { bytes: number }, b: { bytes: number }): number {
  return b.bytes - a.bytes;
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
