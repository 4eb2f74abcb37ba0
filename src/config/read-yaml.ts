import { readFile, stat } from "node:fs/promises";
import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { failure, systemCode } from "../diagnostics/failure.js";
import { count } from "../diagnostics/wording.js";
import type { Limits } from "./project-schema.js";

export interface YamlFile {
  data: unknown;
  /** The line of the deepest key on the path that the file has. */
  lineOf(path: readonly PropertyKey[]): number;
}

const SYNTAX_FIXES: Record<string, string> = {
  TAB_AS_INDENT: "Indent with spaces.",
  DUPLICATE_KEY: "Merge the two, or delete one.",
  BAD_SCALAR_START: "Put quotes around the text, or delete the line if it is a ``` that was pasted in.",
  BAD_ALIAS: "Put quotes around text that starts with *.",
  BAD_DQ_ESCAPE: "Write paths with forward slashes, or in 'single quotes'.",
  MULTIPLE_DOCS: "Remove the --- line.",
};

/** `file` is the name to show. */
export async function readYaml(path: string, file: string, limits: Limits): Promise<YamlFile> {
  const unreadable = (thrown: unknown): never => {
    const message = `The file could not be read (${systemCode(thrown)}).`;
    throw failure("usage", "bad-yaml", message, "Check that it is a file, and that you may open it.", { file });
  };
  const { size } = await stat(path).catch(unreadable);
  if (size > limits.yamlBytes) {
    const message = `The file has ${count(size, "byte")}, and the limit is ${limits.yamlBytes.toLocaleString("en-US")}.`;
    throw failure("usage", "limit", message, "Shorten it, or raise limits.yamlBytes.", { file });
  }
  const lineCounter = new LineCounter();
  const document = parseDocument(decode(await readFile(path).catch(unreadable), file), {
    lineCounter,
    merge: true,
    prettyErrors: false,
    stringKeys: true,
  });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;

  // The first syntax error causes the others.
  const [syntax] = [...document.errors, ...document.warnings];
  if (syntax) {
    const fix =
      SYNTAX_FIXES[syntax.code] ?? "Check the indentation, colons, commas and brackets on and above this line.";
    throw failure("usage", "bad-yaml", `This is not valid YAML: ${syntax.message}.`, fix, {
      file,
      line: lineAt(syntax.pos[0]),
    });
  }
  const anchors = new Set<string | undefined>();
  visit(document, {
    Alias(_, alias) {
      if (anchors.has(alias.source)) return;
      const message = `*${alias.source} is read as a YAML alias, and there is no &${alias.source} above it.`;
      const place = { file, line: lineAt(alias.range?.[0] ?? 0) };
      throw failure("usage", "bad-yaml", message, "Put quotes around text that starts with *.", place);
    },
    Node(_, { anchor }) {
      anchors.add(anchor);
    },
  });

  let data: unknown;
  try {
    data = document.toJS({ maxAliasCount: limits.yamlAliases });
    JSON.stringify(data);
  } catch {
    const message = `Its aliases nest too deeply, or expand past the limit of ${limits.yamlAliases}.`;
    throw failure("usage", "limit", message, "Use fewer aliases within aliases, or raise limits.yamlAliases.", {
      file,
    });
  }

  const lineOf = (steps: readonly PropertyKey[]): number => {
    let node: unknown = document.contents;
    let offset = 0;
    for (const step of steps) {
      if (isAlias(node)) node = node.resolve(document);
      const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
      const marker = pair?.key ?? (isSeq(node) ? node.items[Number(step)] : undefined);
      if (!isNode(marker)) break;
      offset = marker.range?.[0] ?? offset;
      node = pair ? pair.value : marker;
    }
    return lineAt(offset);
  };
  return { data: withoutEmptySections(data ?? {}), lineOf };
}

/** Windows editors save UTF-8 with a mark, or UTF-16. Text pasted from a web page has no-break spaces. */
function decode(bytes: Buffer, file: string): string {
  const mark = bytes.toString("hex", 0, 2);
  const encoding = mark === "fffe" ? "utf-16le" : mark === "feff" ? "utf-16be" : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ");
  } catch {
    throw failure("usage", "bad-yaml", "The file is not Unicode text.", "Save it again with the encoding UTF-8.", {
      file,
    });
  }
}

/** `attacks:` with everything under it commented out means no attacks. */
function withoutEmptySections(data: unknown): unknown {
  if (typeof data !== "object" || data === null || Array.isArray(data)) return data;
  return Object.fromEntries(Object.entries(data).filter(([, value]) => value !== null));
}
