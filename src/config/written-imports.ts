import type { Jiti } from "jiti";

/** An import that is written in a file's code, whether or not it has run. */
export interface WrittenImport {
  specifier: string;
  isAsync: boolean;
  /** True if the rest of the specifier is added at run time, as in "./tables/" + name. */
  isPrefix: boolean;
}

/** The few fields of Babel's syntax tree that are read here. */
interface SyntaxNode {
  type: string;
  name?: string;
  value?: unknown;
  importKind?: string;
  exportKind?: string;
  source?: SyntaxNode | null;
  callee?: SyntaxNode;
  arguments?: SyntaxNode[];
  left?: SyntaxNode;
  quasis?: { value: { cooked: string } }[];
}

interface ParsedFile {
  path: { traverse(visitor: { enter(path: { node: SyntaxNode }): void }): void };
}

/** Lists a file's imports with jiti's own parser, whose cache must be off. A file with a syntax error gives none. */
export function writtenImports(parser: Jiti, filename: string, source: string): WrittenImport[] {
  const found: WrittenImport[] = [];
  const enter = ({ node }: { node: SyntaxNode }): void => {
    if (node.importKind === "type" || node.exportKind === "type") return;
    const isRequire = node.callee?.name === "require";
    const name = isRequire || node.callee?.type === "Import" ? node.arguments?.[0] : node.source;
    const start = name && fixedStart(name);
    if (start) found.push({ ...start, isAsync: !isRequire });
  };
  const plugin = { visitor: {}, pre: ({ path }: ParsedFile) => path.traverse({ enter }) };
  parser.transform({ filename, source, ts: /\.[cm]?tsx?$/.test(filename), async: true, babel: { plugins: [plugin] } });
  return found;
}

function fixedStart({ type, value, left, quasis }: SyntaxNode): Omit<WrittenImport, "isAsync"> | undefined {
  if (typeof value === "string") return { specifier: value, isPrefix: false };
  if (quasis) return { specifier: quasis[0].value.cooked, isPrefix: quasis.length > 1 };
  const start = type === "BinaryExpression" && left ? fixedStart(left) : undefined;
  return start && { ...start, isPrefix: true };
}
