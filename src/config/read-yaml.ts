import { readFile, stat } from "node:fs/promises";
import { type Document, isScalar, LineCounter, parseDocument, Scalar, visit } from "yaml";
import { failure, systemCode } from "../diagnostics/failure.js";
import { count, numberText } from "../diagnostics/wording.js";
import type { Limits } from "./project-schema.js";
import { YamlTree } from "./yaml-tree.js";

export interface YamlFile {
  data: unknown;
  document: Document;
  /** The text that the document's ranges are in. */
  text: string;
  /** The line of the key at `path`. If the file lacks that key, it is the line of the nearest parent key. */
  lineOf(path: readonly PropertyKey[]): number;
  /** The number at `path` as it is written, such as 007. It is undefined if the value is not a number. */
  numberTextAt(path: readonly PropertyKey[]): string | undefined;
  /** Whether `null` is written at `path`. A key with nothing after it is read as null too, but does not count. */
  saysNullAt(path: readonly PropertyKey[]): boolean;
}

const SYNTAX_FIXES: Record<string, string> = {
  TAB_AS_INDENT: "Indent with spaces.",
  BAD_SCALAR_START: "Put quotes around the text.",
  BAD_ALIAS: "Put quotes around text that starts with *.",
  BAD_DQ_ESCAPE: "Write paths with forward slashes, or in 'single quotes'.",
  MULTIPLE_DOCS: "Remove the --- line.",
};

// Word processors and chat programs put these in place of straight quotes.
const TYPOGRAPHIC_QUOTE = /[“”„‘’‚«»]/;
const QUOTE_PAIRS = [
  { opening: /^[“”„«»]/, closing: /[“”«»"]/ },
  { opening: /^[‘’‚]/, closing: /[‘’'](?![\p{L}\p{N}])/u },
];
const STRAIGHTEN = 'Type straight quotes (") in place of the typographic ones.';

type Refuse = (offset: number | undefined, message: string, fix: string) => never;

/** `file` is the name to show in messages. */
export async function readYaml(path: string, file: string, limits: Limits): Promise<YamlFile> {
  const unreadable = (thrown: unknown): never => {
    const message = `The file could not be read (${systemCode(thrown)}).`;
    throw failure("usage", "bad-yaml", message, "Check that it is a file, and that you may open it.", { file });
  };
  const { size } = await stat(path).catch(unreadable);
  if (size > limits.yamlBytes) {
    const message = `The file has ${count(size, "byte")}, and the limit is ${numberText(limits.yamlBytes)}.`;
    throw failure("usage", "limit", message, "Shorten it, or raise limits.yamlBytes.", { file });
  }
  return parseYaml(decodeAsSaved(await readFile(path).catch(unreadable), file), file, limits);
}

export function parseYaml(saved: string, file: string, limits: Limits): YamlFile {
  const lineCounter = new LineCounter();
  // Text that is pasted from a web page has no-break spaces.
  const text = saved
    .replace(/^\ufeff/, "")
    .replace(/\r\n?/g, "\n")
    .replaceAll("\u00a0", " ");
  // The parser's test for repeated keys compares each key with every other, so `indexTree` finds them instead.
  const options = { lineCounter, merge: true, prettyErrors: false, stringKeys: true, uniqueKeys: false };
  const document = parseDocument(text, options);
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const refuse: Refuse = (offset = 0, message, fix) => {
    throw failure("usage", "bad-yaml", message, fix, { file, line: lineAt(offset) });
  };

  // Only the first syntax error is reported, because it causes the others.
  const syntax = document.errors[0] ?? document.warnings[0];
  if (syntax) {
    const fence = text.search(/^```/m);
    if (fence >= 0) refuse(fence, "This line is a code fence, which is not YAML.", "Delete the lines with ```.");
    const [offset] = syntax.pos;
    const fix = TYPOGRAPHIC_QUOTE.test(text.split("\n")[lineAt(offset) - 1] ?? "")
      ? STRAIGHTEN
      : SYNTAX_FIXES[syntax.code];
    refuseHalfStraightQuotes(document, text, refuse);
    const usualFix = "Check the indentation, colons, commas and brackets on and above this line.";
    refuse(offset, `This is not valid YAML: ${syntax.message}.`, fix ?? usualFix);
  }
  readTypographicQuotes(document, text, refuse);
  const tree = indexTree(document, refuse);

  const tooLarge = (message: string, fix: string): Error => failure("usage", "limit", message, fix, { file });
  let data: unknown;
  try {
    data = tree.expandedSize() > limits.yamlBytes ? undefined : document.toJS({ maxAliasCount: limits.yamlAliases });
  } catch {
    const message = `Its aliases nest too deeply, or expand past the limit of ${limits.yamlAliases}.`;
    throw tooLarge(message, "Use fewer aliases within aliases, or raise limits.yamlAliases.");
  }
  if (data === undefined) {
    const message = `With its aliases written out, it would pass the limit of ${count(limits.yamlBytes, "byte")}.`;
    throw tooLarge(message, "Use fewer aliases within aliases, or raise limits.yamlBytes.");
  }
  return {
    data: data ?? {},
    document,
    text,
    lineOf: (steps) => lineAt(tree.find(steps).offset),
    numberTextAt(steps) {
      const { value: node } = tree.find(steps);
      return isScalar(node) && typeof node.value === "number" ? node.source : undefined;
    },
    saysNullAt(steps) {
      const { value: node } = tree.find(steps);
      return isScalar(node) && node.value === null && Boolean(node.source);
    },
  };
}

/** Reads “Walk” as "Walk". Inside straight quotes, or within a name, such marks are part of the text. */
function readTypographicQuotes(document: Document, text: string, refuse: Refuse): void {
  if (!TYPOGRAPHIC_QUOTE.test(text)) return;
  refuseHalfStraightQuotes(document, text, refuse);
  visit(document, {
    Scalar(_, scalar) {
      const { type, value, range } = scalar;
      if (type !== Scalar.PLAIN || typeof value !== "string" || !range) return;
      const closing = QUOTE_PAIRS.find(({ opening }) => opening.test(value))?.closing;
      if (!closing) return;
      const end = value.slice(1).search(closing) + 1;
      if (end > 0 && end === value.length - 1) scalar.value = value.slice(1, -1);
      // YAML does not treat these marks as quotes, so a comma, a colon or a # between them has cut the text short.
      else if (end === 0 && closing.test(restOfLine(text, range[1])))
        refuse(
          range[0],
          `The text that starts with ${value} has typographic quotes, which YAML ends early.`,
          STRAIGHTEN,
        );
    },
  });
}

/** Refuses text such as "Walk”. YAML reads on to the next straight quote, which may be many lines below. */
function refuseHalfStraightQuotes(document: Document, text: string, refuse: Refuse): void {
  visit(document, {
    Scalar(_, { type, range }) {
      if (!range || (type !== Scalar.QUOTE_DOUBLE && type !== Scalar.QUOTE_SINGLE)) return;
      const [written] = /^("[^"“\n]*”|'[^'‘\n]*’)(?=[\]}, ]*(\n|$)|: )/.exec(text.slice(range[0], range[1])) ?? [];
      if (written)
        refuse(range[0], `${written} opens with a straight quote and ends with a typographic one.`, STRAIGHTEN);
    },
  });
}

function restOfLine(text: string, offset: number): string {
  const end = text.indexOf("\n", offset);
  return text.slice(offset, end < 0 ? undefined : end);
}

/** Builds the index, and refuses keys and aliases whose values would be lost. */
function indexTree(document: Document, refuse: Refuse): YamlTree {
  const tree = new YamlTree(document);
  visit(document, {
    Alias(_, alias) {
      if (tree.addAlias(alias)) return;
      const message = `*${alias.source} is read as a YAML alias, and there is no &${alias.source} above it.`;
      refuse(alias.range?.[0], message, "Put quotes around text that starts with *.");
    },
    Map(_, map) {
      tree.addAnchor(map);
      const seen = new Set<unknown>();
      for (const { value, range } of map.items.map(({ key }) => key).filter(isScalar)) {
        if (seen.has(value)) refuse(range?.[0], `"${value}" is there twice.`, "Merge the two, or delete one.");
        if (value === "__proto__")
          refuse(range?.[0], '"__proto__" cannot be a name, because JavaScript reserves it.', "Choose another name.");
        seen.add(value);
      }
    },
    Node: (_, node) => tree.addAnchor(node),
  });
  return tree;
}

/** Windows editors save UTF-8 with a byte order mark, or UTF-16. */
export function encodingOf(bytes: Buffer): string {
  const mark = bytes.toString("hex", 0, 2);
  return mark === "fffe" ? "utf-16le" : mark === "feff" ? "utf-16be" : "utf-8";
}

export function decodeAsSaved(bytes: Buffer, file: string): string {
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw failure("usage", "bad-yaml", "The file is not Unicode text.", "Save it again with the encoding UTF-8.", {
      file,
    });
  }
}
