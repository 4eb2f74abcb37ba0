/** Where a character's bytes go, and its figures beside its budgets. */

import type { Costs } from "../commands/inspect.js";
import type { Budgets } from "../config/budget-settings.js";
import { sizeText } from "../diagnostics/display.js";
import { count, numberText } from "../diagnostics/wording.js";
import type { Weights } from "../gltf/weigh/weights.js";
import { sum } from "../math/sum.js";
import { tableText } from "./text.js";

const MOST_CLIPS = 10;

const LABELS: Record<keyof Budgets, string> = {
  download: "Download",
  triangles: "Triangles",
  joints: "Joints",
  morphs: "Morph targets",
  drawCalls: "Draw calls",
  textureMemory: "Texture memory",
};

export function costsText(costs: Costs | undefined): string[] {
  if (!costs) return [];
  const { weights } = costs;
  const tables = [
    meshRows(weights),
    textureRows(weights),
    clipRows(weights),
    partRows(costs),
    fileRows(costs),
    budgetRows(costs),
  ];
  return tables.filter((rows) => rows.length > 1).map((rows) => tableText(rows));
}

function meshRows({ meshes }: Weights): string[][] {
  const rows = meshes.map(({ name, triangles, drawCalls, morphs, bytes, morphBytes }) => [
    name,
    ...[triangles, drawCalls, morphs].map(numberText),
    bytesText(bytes),
    morphs > 0 ? bytesText(morphBytes) : "",
  ]);
  return [["Mesh", "Triangles", "Draw calls", "Morphs", "Size", "Morphs' size"], ...rows];
}

function textureRows({ textures }: Weights): string[][] {
  const rows = textures.map(({ name, mimeType, size, bytes, memoryBytes }) => [
    name,
    mimeType.replace("image/", ""),
    size?.join(" × ") ?? "unreadable",
    bytesText(bytes),
    size ? bytesText(memoryBytes) : "",
  ]);
  return [["Texture", "Format", "Pixels", "Size", "Video memory"], ...rows];
}

function clipRows({ clips }: Weights): string[][] {
  const rest = clips.slice(MOST_CLIPS);
  const others = rest.length > 0 ? [{ name: count(rest.length, "other"), bytes: bytesIn(rest) }] : [];
  const rows = [...clips.slice(0, MOST_CLIPS), ...others].map(({ name, bytes }) => [name, bytesText(bytes)]);
  return [["Largest clips", "Size"], ...rows];
}

function partRows({ weights: { meshes, textures, clips, otherBytes }, download }: Costs): string[][] {
  const parts = {
    Meshes: bytesIn(meshes),
    Morphs: sum(meshes.map(({ morphBytes }) => morphBytes)),
    Textures: bytesIn(textures),
    Clips: bytesIn(clips),
    "Skeleton, materials and JSON": otherBytes,
    "Data file": download.dataBytes,
  };
  const rows = Object.entries(parts)
    .filter(([, bytes]) => bytes > 0)
    .map(([name, bytes]) => [name, bytesText(bytes), `${Math.round((bytes / download.bytes) * 100)}%`]);
  return [["Part", "Size", "Share"], ...rows];
}

function fileRows({ download: { bytes, packs } }: Costs): string[][] {
  if (packs.length === 0) return [];
  const rows = packs.map((pack) => [`Pack "${pack.name}"`, bytesText(pack.bytes)]);
  return [["Files", "Size"], ["Bundle and data file", bytesText(bytes - bytesIn(packs))], ...rows];
}

function budgetRows({ weights, download, budgets }: Costs): string[][] {
  const figures = { ...weights.figures, download: { total: download.bytes, look: undefined } };
  const rows = (Object.keys(LABELS) as (keyof Budgets)[]).map((name) => {
    const [{ total, look }, budget] = [figures[name], budgets[name]];
    const text = name === "download" || name === "textureMemory" ? bytesText : numberText;
    const standing =
      budget === undefined ? [] : [text(budget), total > budget ? `over by ${text(total - budget)}` : ""];
    return [look ? `${LABELS[name]}, in ${look}` : LABELS[name], text(total), ...standing];
  });
  return [["Figure", "Amount", "Budget", ""], ...rows];
}

function bytesIn(items: readonly { bytes: number }[]): number {
  return sum(items.map(({ bytes }) => bytes));
}

function bytesText(bytes: number): string {
  return bytes < 1000 ? `${bytes} B` : sizeText(bytes);
}
