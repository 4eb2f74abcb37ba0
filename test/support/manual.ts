/** Reads the structure of the manual's pages: their sections, tables, code spans and examples. */

import { basename } from "node:path";
import { filesIn, read } from "./source-text.js";

export interface Section {
  page: string;
  heading: string;
  /** All but its examples. */
  text: string;
  tables: { header: string[]; rows: string[][] }[];
  examples: { language: string; code: string }[];
}

const FENCED = /^ *```(\w*)\n([\s\S]*?)^ *```/gm;

/** Each page's Markdown, by its name. */
export const manualPages = (): Record<string, string> =>
  Object.fromEntries(filesIn("docs", ".md").map((path) => [basename(path, ".md"), read(path).replaceAll("\r", "")]));

export const codeSpans = (text: string): string[] =>
  [...text.matchAll(/`([^`]+)`/g)].map(([, code]) => code.replaceAll("\\|", "|"));

export const wordsInCode = (text: string): string[] => codeSpans(text).flatMap((span) => span.match(/[\w-]+/g) ?? []);

export function sectionsOf(pages: Record<string, string>): Section[] {
  return Object.entries(pages).flatMap(([page, markdown]) =>
    // A comment in an example is not a heading.
    markdown
      .replace(FENCED, (example) => example.replace(/^#/gm, " #"))
      .split(/^#+ /m)
      .slice(1)
      .map((part) => {
        const text = part.replace(FENCED, "");
        const tables = (text.match(/(?:^\|.*\n?)+/gm) ?? []).map((table) => {
          const [header, , ...rows] = table.trim().split("\n").map(cellsOf);
          return { header, rows };
        });
        const examples = [...part.matchAll(FENCED)].map(([, language, code]) => ({ language, code }));
        return { page, heading: part.split("\n")[0], text, tables, examples };
      }),
  );
}

const cellsOf = (row: string): string[] =>
  row
    .split(/(?<!\\)\|/)
    .slice(1, -1)
    .map((cell) => cell.trim());
