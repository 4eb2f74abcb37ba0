/** Holds a character to its budgets. Each error names what costs most. */

import type { CharacterSettings } from "../../config/character-settings.js";
import type { Project } from "../../config/project.js";
import { type Diagnostic, error } from "../../diagnostics/diagnostic.js";
import { sizeText } from "../../diagnostics/display.js";
import { count, list, quoted } from "../../diagnostics/wording.js";
import type { CharacterData } from "../../format/character-data.js";
import type { Figure, FigureName, Weights } from "../../gltf/weigh/weights.js";
import { sum } from "../../math/sum.js";
import type { BundleSummary } from "../bundle/bundle.js";
import { dataText } from "../data/data-text.js";

export interface BudgetRules {
  project: Pick<Project, "profile">;
  settings: Pick<CharacterSettings, "budgets">;
}

/** The sizes of the files that a game loads. */
export interface Download {
  bytes: number;
  dataBytes: number;
  packs: { name: string; bytes: number }[];
}

interface Wording {
  /** The singular of what is counted. */
  unit: string;
  subject(total: string): string;
  contributors: string;
  fix: string;
}

const WORDINGS: Record<FigureName, Wording> = {
  triangles: {
    unit: "triangle",
    subject: (total) => `It has ${total}`,
    contributors: "meshes",
    fix: "Use fewer faces or subdivisions, or raise budgets.triangles.",
  },
  joints: {
    unit: "joint",
    subject: (total) => `It has ${total}`,
    contributors: "branches",
    fix: "Leave bones out with export.bones.drop, or raise budgets.joints.",
  },
  morphs: {
    unit: "morph target",
    subject: (total) => `It has ${total}`,
    contributors: "meshes",
    fix: "Use fewer shape keys or a lower export.maxCorrectives, or raise budgets.morphs.",
  },
  drawCalls: {
    unit: "draw call",
    subject: (total) => `It takes ${total}`,
    contributors: "meshes",
    fix: "Join meshes and give each fewer materials, or raise budgets.drawCalls.",
  },
  textureMemory: {
    unit: "byte",
    subject: (total) => `Its textures take ${total} of video memory`,
    contributors: "textures",
    fix: "Set export.maxTextureSize or export.textures: ktx2, or raise budgets.textureMemoryMb.",
  },
};

const MOST_NAMED = 3;
const LEAST_NAMED_BYTES = 1000;

export function downloadOf(summary: BundleSummary, data: CharacterData): Download {
  const dataBytes = Buffer.byteLength(dataText(data));
  const packs = summary.packs.map(({ name, bytes }) => ({ name, bytes }));
  return { bytes: summary.bytes + dataBytes + sum(packs.map(({ bytes }) => bytes)), dataBytes, packs };
}

/** The bundle is weighed only if the answer needs it. */
export async function checkBudgets(
  { settings: { budgets }, project }: BudgetRules,
  { summary, data }: { summary: BundleSummary; data: CharacterData },
  weigh: () => Promise<Weights>,
): Promise<Diagnostic[]> {
  const findings: Diagnostic[] = [];
  if (budgets.download !== undefined) {
    const download = downloadOf(summary, data);
    if (download.bytes > budgets.download)
      findings.push(downloadError(download, budgets.download, await weigh(), project));
  }
  const names = (Object.keys(WORDINGS) as FigureName[]).filter((name) => budgets[name] !== undefined);
  if (names.length === 0) return findings;
  const { figures } = await weigh();
  for (const name of names) {
    const allowed = budgets[name] ?? Infinity;
    if (figures[name].total > allowed) findings.push(figureError(figures[name], allowed, WORDINGS[name]));
  }
  return findings;
}

function figureError({ total, contributors, look }: Figure, allowed: number, wording: Wording): Diagnostic {
  const { unit, subject, fix } = wording;
  const text = (amount: number): string => (unit === "byte" ? sizeText(amount) : count(amount, unit));
  const largest = contributors.slice(0, MOST_NAMED).map(({ name, amount }) => `"${name}" (${text(amount)})`);
  const message = [
    `${subject(text(total))}${look ? ` in ${look}` : ""}, which is ${count(total - allowed, unit)} over its budget.`,
    ...(largest.length > 0 ? [`Largest of the ${wording.contributors}: ${list(largest)}.`] : []),
  ].join(" ");
  return error("size-budget", message, fix, { measured: total, allowed, unit: `${unit}s` });
}

function downloadError(
  { bytes: measured, dataBytes }: Download,
  allowed: number,
  { meshes, textures, clips, otherBytes }: Weights,
  { profile }: BudgetRules["project"],
): Diagnostic {
  const part = (name: string, members: { name: string; bytes: number }[], fix: string, moreBytes = 0) => ({
    name,
    bytes: sum(members.map(({ bytes }) => bytes)) + moreBytes,
    members: members.slice(0, MOST_NAMED).map((member) => member.name),
    fix,
  });
  const wholeMeshes = meshes.map(({ name, bytes, morphBytes }) => ({ name, bytes: bytes + morphBytes }));
  const parts = [
    part("textures", textures, "Use smaller images"),
    part("clips", clips, "Allow a larger toleranceMm"),
    part("meshes and skeleton", wholeMeshes, "Use fewer vertices or shape keys", otherBytes),
    part("frame data", [], "Leave clips out with names.exclude", dataBytes),
  ]
    .sort((a, b) => b.bytes - a.bytes)
    .filter(({ bytes }, index) => index === 0 || bytes >= LEAST_NAMED_BYTES);
  const [{ members, fix }] = parts;
  const message = [
    `Its files weigh ${sizeText(measured)}, which is ${count(measured - allowed, "byte")} over its budget:`,
    `${list(parts.map(({ name, bytes }) => `${name} ${sizeText(bytes)}`))}.`,
    ...(members.length > 0 ? [`Heaviest of the ${parts[0].name}: ${list(quoted(members))}.`] : []),
  ].join(" ");
  const compact = profile === "compact" ? "" : " The compact profile makes meshes and clips smaller.";
  return error("size-budget", message, `${fix}, or raise budgetMb.${compact}`, { measured, allowed, unit: "bytes" });
}
