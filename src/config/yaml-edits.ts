/** Changes values in YAML by replacing only their own text, so that comments, quotes and layout stay as they were. */

import { isDeepStrictEqual } from "node:util";
import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  type Node,
  type Pair,
  parse,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { isMap as hasFields } from "./merging.js";

export type Path = readonly (string | number)[];

/** Replaces the text from `start` up to `end`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** Sections, and the states or clips in them, get a line for each key. What lies deeper is written on one line. */
const BLOCK_DEPTH = 3;
const INDENT = "  ";

export function valueAt(data: unknown, path: Path): unknown {
  return path.reduce(
    (holder, step) =>
      typeof holder === "object" && holder && Object.hasOwn(holder, step) ? Reflect.get(holder, step) : undefined,
    data,
  );
}

/** A copy, in which maps are made along the path as needed. An undefined value removes a key. */
export function withValue(data: unknown, path: Path, value: unknown): unknown {
  if (path.length === 0) return value;
  const [step, ...rest] = path;
  const inner = withValue(valueAt(data, [step]), rest, value);
  if (Array.isArray(data)) return data.toSpliced(Number(step), 1, inner);
  const entries = Object.entries({ ...(hasFields(data) && data), [step]: inner });
  return Object.fromEntries(entries.filter(([, each]) => each !== undefined));
}

/** The smallest changes that turn one value into the other. */
export function* differences(before: unknown, after: unknown, path: Path = []): Iterable<[Path, unknown]> {
  if (isDeepStrictEqual(before, after)) return;
  if (hasFields(before) && hasFields(after)) {
    for (const key of new Set([...Object.keys(after), ...Object.keys(before)]))
      yield* differences(valueAt(before, [key]), valueAt(after, [key]), [...path, key]);
  } else if (Array.isArray(before) && Array.isArray(after) && after.length >= before.length) {
    for (const [index, item] of after.entries()) yield* differences(before[index], item, [...path, index]);
  } else yield [path, after];
}

/** `data` is what the document holds. An alias on the way is replaced by a changed copy of what it stands for. */
export function spliceFor(text: string, document: Document, data: unknown, path: Path, value: unknown): Splice {
  const changed = withValue(data, path, value);
  let node: unknown = document.contents;
  if (!isCollection(node)) return appended(text, text.length, "", blockLines(changed, 0));
  for (const [depth, step] of path.entries()) {
    const holder = node as YAMLMap | YAMLSeq;
    const wanted = valueAt(changed, path.slice(0, depth + 1));
    const pair = isMap(holder) ? holder.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    node = isMap(holder) ? pair?.value : holder.items[Number(step)];
    // A key that `<<` brings in cannot be taken out.
    if (!pair && !node && wanted === undefined) return { start: 0, end: 0, text: "" };
    if (!pair && !node) return insertion(text, holder, step, wanted, depth);
    if (pair && wanted === undefined) return removal(text, holder as YAMLMap, pair);
    if (pair && isBlank(node)) return filling(text, holder, pair, wanted, depth);
    if (!isCollection(node) || depth === path.length - 1) return { ...spanOf(text, node), text: flowText(wanted) };
  }
  throw new RangeError("A path has at least one step.");
}

function insertion(
  text: string,
  holder: YAMLMap | YAMLSeq,
  key: string | number,
  value: unknown,
  depth: number,
): Splice {
  const { start, end } = spanOf(text, holder);
  const item = isMap(holder) ? `${flowText(key)}: ${flowText(value)}` : flowText(value);
  const last = holder.items.at(-1);
  if (holder.flow && !last) return { start, end, text: isMap(holder) ? `{ ${item} }` : `[${item}]` };
  const after = endOf(text, last);
  if (holder.flow) return { start: after, end: after, text: `, ${item}` };
  return appended(
    text,
    after,
    indentAt(text, start),
    isMap(holder) ? blockLines({ [key]: value }, depth) : [`- ${item}`],
  );
}

/** Gives a value to a key that has nothing after its colon. */
function filling(text: string, holder: YAMLMap | YAMLSeq, { key }: Pair, value: unknown, depth: number): Splice {
  const { start, end } = spanOf(text, key);
  const lines = blockLines(value, depth + 1);
  if (!holder.flow && hasFields(value) && lines.length > 0)
    return appended(text, end, indentAt(text, start) + INDENT, lines);
  return { start: end, end: end + (/^ *:/.exec(text.slice(end))?.[0].length ?? 0), text: `: ${flowText(value)}` };
}

function removal(text: string, map: YAMLMap, pair: Pair): Splice {
  const index = map.items.indexOf(pair);
  const [before, next] = [map.items[index - 1], map.items[index + 1]];
  if (!before && !next) return { ...spanOf(text, map), text: "{}" };
  const [start, end] = [spanOf(text, pair.key).start, endOf(text, pair)];
  if (map.flow && before) return { start: endOf(text, before), end, text: "" };
  if (map.flow || !before)
    return {
      start,
      end: map.flow ? spanOf(text, next.key).start : lineEnd(text, end) + 1 + indentAt(text, start).length,
      text: "",
    };
  return { start: text.lastIndexOf("\n", start), end: lineEnd(text, end), text: "" };
}

/** Adds lines below the line that has `offset`, and so after any comment there. */
function appended(text: string, offset: number, indent: string, lines: readonly string[]): Splice {
  const [at, added] = [lineEnd(text, offset), lines.map((line) => indent + line).join("\n")];
  return { start: at, end: at, text: at === 0 || text[at - 1] === "\n" ? `${added}\n` : `\n${added}` };
}

function blockLines(value: unknown, depth: number): string[] {
  return Object.entries(hasFields(value) ? value : {}).flatMap(([key, inner]) => {
    const lines = depth + 1 < BLOCK_DEPTH ? blockLines(inner, depth + 1) : [];
    return lines.length > 0
      ? [`${flowText(key)}:`, ...lines.map((line) => INDENT + line)]
      : `${flowText(key)}: ${flowText(inner)}`;
  });
}

/** Text is quoted unless it is a plain word that YAML reads as itself. */
function flowText(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(flowText).join(", ")}]`;
  if (hasFields(value)) {
    const fields = Object.entries(value).map(([key, inner]) => `${flowText(key)}: ${flowText(inner)}`);
    return fields.length > 0 ? `{ ${fields.join(", ")} }` : "{}";
  }
  if (typeof value === "string" && /^\p{L}[\p{L}\p{N}_.-]*$/u.test(value) && parse(value) === value) return value;
  // Settings are read with a plain space in place of each no-break space.
  return JSON.stringify(value).replaceAll("\u00a0", "\\u00a0");
}

function isBlank(node: unknown): boolean {
  return !isNode(node) || (isScalar(node) && node.range?.[0] === node.range?.[1]);
}

/** A block's range takes in the end of its last line. */
function spanOf(text: string, node: unknown): Omit<Splice, "text"> {
  const [start = 0, end = 0] = (node as Node).range ?? [];
  const last = isCollection(node) && !node.flow ? node.items.at(-1) : undefined;
  return { start, end: last ? endOf(text, last) : start + text.slice(start, end).trimEnd().length };
}

/** Of a list's item, or a map's pair. */
function endOf(text: string, item: unknown): number {
  if (isNode(item)) return spanOf(text, item).end;
  const { key, value } = item as Pair;
  return isBlank(value) ? spanOf(text, key).end + 1 : spanOf(text, value).end;
}

function lineEnd(text: string, offset: number): number {
  const end = text.indexOf("\n", offset);
  return end < 0 ? text.length : end;
}

function indentAt(text: string, offset: number): string {
  return " ".repeat(offset - text.lastIndexOf("\n", offset - 1) - 1);
}
