import {
  Alias,
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  type Pair,
  type YAMLMap,
} from "yaml";

const MERGE_KEY = "<<";

/** An index of keys and of aliases' targets. Without it, the parser would search the document for each one. */
export class YamlTree {
  readonly #anchors = new Map<string, Node>();
  readonly #targets = new Map<Alias, Node>();
  readonly #pairs = new Map<YAMLMap, Map<unknown, Pair>>();
  readonly #sizes = new Map<unknown, number>();

  constructor(private readonly document: Document) {}

  /** Nodes must be added in the order of the file. */
  addAnchor(node: Node): void {
    if (node.anchor) this.#anchors.set(node.anchor, node);
  }

  /** Returns false if the alias's anchor has not been added yet. */
  addAlias(alias: Alias): boolean {
    const target = this.#anchors.get(alias.source);
    if (!target) return false;
    this.#targets.set(alias, target);
    // The parser still counts the alias against its limit, but has to search only the target node.
    alias.resolve = (document, context) =>
      Alias.prototype.resolve.call(
        alias,
        document,
        context ? { ...context, aliasResolveCache: [target as YAMLMap] } : ({ aliasResolveCache: [target] } as never),
      );
    return true;
  }

  /** How many keys and values there are once the aliases are written out. */
  expandedSize(node: unknown = this.document.contents): number {
    if (isAlias(node)) return this.expandedSize(this.#targets.get(node));
    if (!isMap(node) && !isSeq(node)) return 1;
    const known = this.#sizes.get(node);
    if (known !== undefined) return known;
    // A node that contains an alias of itself reads this value, so its size is infinite.
    this.#sizes.set(node, Infinity);
    const children = isMap(node) ? node.items.map(({ value }) => value) : node.items;
    const size = children.reduce((sum: number, child) => sum + this.expandedSize(child ?? null), 1);
    this.#sizes.set(node, size);
    return size;
  }

  /** The value at a path, if there is one, and the offset of its key or of the nearest parent key that exists. */
  find(path: readonly PropertyKey[]): { value?: unknown; offset: number } {
    let value: unknown = this.document.contents;
    let offset = 0;
    for (const step of path) {
      const pair = isMap(value) ? this.#pairsOf(value).get(step) : undefined;
      const marker = pair?.key ?? (isSeq(value) ? value.items[Number(step)] : undefined);
      if (!isNode(marker)) return { offset };
      offset = marker.range?.[0] ?? offset;
      value = this.#resolved(pair ? pair.value : marker);
    }
    return { value, offset };
  }

  #resolved(node: unknown): unknown {
    return isAlias(node) ? this.#targets.get(node) : node;
  }

  /** A map's pairs, including those merged in with `<<`. The map's own pairs win, then those of the earlier source. */
  #pairsOf(map: YAMLMap): Map<unknown, Pair> {
    const known = this.#pairs.get(map);
    if (known) return known;
    const pairs = new Map(map.items.map((pair) => [isScalar(pair.key) ? pair.key.value : pair.key, pair]));
    const merged = this.#resolved(pairs.get(MERGE_KEY)?.value);
    for (const source of (isSeq(merged) ? merged.items : [merged]).map((item) => this.#resolved(item))) {
      for (const [key, pair] of isMap(source) ? this.#pairsOf(source) : []) if (!pairs.has(key)) pairs.set(key, pair);
    }
    this.#pairs.set(map, pairs);
    return pairs;
  }
}
