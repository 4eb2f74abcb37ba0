import { diffMarkdown } from "../../commands/diff/diff-text.js";
import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import { markdownTable, markdownText, placeText, sizeText, timeText } from "../../diagnostics/display.js";
import { count, millimetres } from "../../diagnostics/wording.js";
import type { CharacterReport, Report } from "./report.js";

// GitHub drops a step summary of over 1 MiB, so long lists are cut short. report.json has the full lists.
const MOST = { characters: 2000, findings: 300, changes: 100, changeRows: 20 };
const SEVERITIES = ["error", "warning", "note"];
const STATUSES = ["failed", "unfinished", "built"];
const MEANINGS = ["all is built", "a character has errors", "wrong usage or settings", "a machine is at fault"];

/** Writes the report as Markdown. The sections that need attention come first. */
export function reportMarkdown(report: Report): string {
  const blocks = [
    ...summary(report),
    ...findings(report),
    ...changes(report),
    ...characters(report),
    ...shards(report),
  ];
  return `${blocks.join("\n\n")}\n`;
}

function summary({ status, startedAt, ms, characters }: Report): string[] {
  const counts = STATUSES.flatMap((name) => {
    const amount = characters.filter((item) => item.status === name).length;
    return amount > 0 ? [`${amount} ${name}`] : [];
  });
  const built = characters.filter((item) => item.status === "built");
  const total = (figure: "sampled" | "cached" | "bytes"): number => built.reduce((sum, item) => sum + item[figure], 0);
  return [
    `# Clipwright: ${counts.join(", ") || "nothing built"}`,
    `Exit status ${status}: ${MEANINGS[status]}. It started at ${startedAt} and took ${timeText(ms)}.`,
    `${count(total("sampled"), "clip")} sampled, ${total("cached")} from the cache, ${sizeText(total("bytes"))} built.`,
  ];
}

function findings(report: Report): string[] {
  const all = [report, ...report.characters]
    .flatMap(({ findings }) => fresh(findings))
    .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  if (all.length === 0) return [];
  const rows = all
    .slice(0, MOST.findings)
    .map(({ character = "", ...item }) => [
      item.severity,
      character,
      placeText(item),
      item.code,
      `${item.message} ${item.fix}`,
    ]);
  const table = markdownTable(["Level", "Character", "Where", "Code", "What"], rows);
  return ["## Findings", table, ...more(all.length - rows.length, "finding")];
}

function changes({ changes, notCompared }: Report): string[] {
  const blocks = [
    ...(notCompared.length > 0 ? [`Not compared: ${markdownText(notCompared.slice(0, MOST.changes).join(" "))}`] : []),
    ...changes
      .toSorted((a, b) => Number(a.change === "added") - Number(b.change === "added"))
      .slice(0, MOST.changes)
      .map((change) => diffMarkdown(change, MOST.changeRows)),
    ...more(changes.length - MOST.changes, "character"),
  ];
  return ["## Changes", ...(blocks.length > 0 ? blocks : ["None."])];
}

function characters({ characters }: Report): string[] {
  if (characters.length === 0) return [];
  const rows = characters
    .toSorted((a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status))
    .slice(0, MOST.characters)
    .map((item) => [item.character, ...figures(item), String(fresh(item.findings).length)]);
  const heading = ["Character", "Status", "Time", "Sampled", "Cached", "Size", "Worst error", "Findings"];
  return ["## Characters", markdownTable(heading, rows, 2), ...more(characters.length - rows.length, "character")];
}

function figures(item: CharacterReport): string[] {
  if (item.status === "unfinished") return [item.status, "", "", "", "", ""];
  if (item.status === "failed") return [item.stale ? "failed, stale" : "failed", timeText(item.ms), "", "", "", ""];
  const { status, ms, sampled, cached, bytes, errorMm } = item;
  return [status, timeText(ms), String(sampled), String(cached), sizeText(bytes), millimetres(errorMm / 1000)];
}

function shards({ shards }: Report): string[] {
  const rows = shards?.map(({ shard, status, ms }) => [shard, String(status), timeText(ms)]);
  return rows ? ["## Shards", markdownTable(["Shard", "Exit status", "Time"], rows, 1)] : [];
}

function fresh(findings: readonly Diagnostic[]): Diagnostic[] {
  return findings.filter(({ baselined }) => !baselined);
}

function more(amount: number, noun: string): string[] {
  return amount > 0 ? [`And ${count(amount, `more ${noun}`)}, in report.json.`] : [];
}
