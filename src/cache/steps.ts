import { list } from "../diagnostics/wording.js";
import { codeDigest } from "./code-digest.js";
import { digestOf } from "./digest.js";
import type { Content, Entry, Store } from "./store.js";

/** One piece of work that can be cached. */
export interface Step<Meta> {
  /** What is made, as in "poses". */
  kind: string;
  /** What it is made for: a file or a clip. Not part of the key. */
  subject?: string;
  /** All that the result depends on, under the words that `--explain` uses for each. */
  inputs: Record<string, unknown>;
  /** Too big to keep in memory between builds. */
  bulky?: boolean;
  make(): Promise<Content<Meta>>;
}

export interface Explanation {
  kind: string;
  subject?: string;
  reason: string;
}

/** For each step, short digests of the inputs that it last had. */
type Ledger = Record<string, Record<string, string>>;

const SHORT_DIGEST = 8;

/** Runs one character's steps through the cache, and can say why each had to be made. */
export class Steps {
  /** What was made since `begin`. */
  made: Explanation[] = [];
  #madeKeys = new Set<string>();
  /** Entries that this build has used, and the one before. Older ones are dropped, so memory stays level. */
  #current = new Map<string, Entry<unknown>>();
  #previous = new Map<string, Entry<unknown>>();
  #making = new Map<string, Promise<Entry<unknown>>>();
  readonly #keys = new WeakMap<object, string>();
  readonly #ledgerKey: string;
  readonly #ledger: Ledger;
  #seen: Step<unknown>[] = [];

  constructor(
    private readonly store: Store,
    owner: string,
  ) {
    this.#ledgerKey = digestOf(["ledger", owner]);
    const entry = store.get<Ledger>(this.#ledgerKey);
    this.#ledger = typeof entry === "string" ? {} : entry.meta;
  }

  /** Whether the cache has never seen this character. */
  get isNew(): boolean {
    return Object.keys(this.#ledger).length === 0;
  }

  begin(): void {
    this.made = [];
    this.#madeKeys = new Set();
    this.#seen = [];
    this.#previous = this.#current;
    this.#current = new Map();
  }

  /** Work that is under way belongs to an attempt that is over, and may fail for its reasons. */
  abandon(): void {
    this.#making = new Map();
  }

  async end(): Promise<void> {
    if (this.made.length === 0) return;
    for (const step of this.#seen) this.#ledger[labelOf(step)] = shortDigests(step);
    await this.store.put(this.#ledgerKey, { meta: this.#ledger });
  }

  keyOf(step: Step<unknown>): string {
    let key = this.#keys.get(step);
    if (key === undefined) {
      key = digestOf([codeDigest(), step.kind, step.inputs]);
      this.#keys.set(step, key);
      this.#seen.push(step);
    }
    return key;
  }

  wasMade(step: Step<unknown>): boolean {
    return this.#madeKeys.has(this.keyOf(step));
  }

  async run<Meta>(step: Step<Meta>): Promise<Entry<Meta>> {
    const key = this.keyOf(step);
    const shared = this.#making;
    const found = shared.get(key) ?? this.#lookUp(step);
    if (typeof found !== "string") return found as Entry<Meta>;
    const making = this.#make(step, found === "damaged");
    shared.set(key, making);
    try {
      return await making;
    } finally {
      shared.delete(key);
    }
  }

  /** The digest of the result, for later steps to key on, without loading it if it is cached. */
  async digest(step: Step<unknown>): Promise<string> {
    return this.store.peekDigest(this.keyOf(step)) ?? (await this.run(step)).digest;
  }

  #lookUp<Meta>(step: Step<Meta>): Entry<Meta> | "absent" | "damaged" {
    const key = this.keyOf(step);
    const entry = (this.#current.get(key) ?? this.#previous.get(key) ?? this.store.get(key)) as
      | Entry<Meta>
      | "absent"
      | "damaged";
    if (typeof entry !== "string" && !step.bulky) this.#current.set(key, entry);
    return entry;
  }

  async #make<Meta>(step: Step<Meta>, damaged: boolean): Promise<Entry<Meta>> {
    const key = this.keyOf(step);
    const [made, madeKeys] = [this.made, this.#madeKeys];
    const entry = await this.store.put(key, await step.make());
    madeKeys.add(key);
    made.push({
      kind: step.kind,
      subject: step.subject,
      reason: damaged ? "its cache entry was damaged" : this.#reason(step),
    });
    if (!step.bulky) this.#current.set(key, entry);
    return entry;
  }

  #reason(step: Step<unknown>): string {
    if (!Object.hasOwn(this.#ledger, labelOf(step))) return "it is new";
    const before = this.#ledger[labelOf(step)];
    const changed = Object.entries(shortDigests(step)).filter(([name, digest]) => before[name] !== digest);
    return changed.length > 0 ? `${list(changed.map(([name]) => name))} changed` : "it was not in the cache";
  }
}

function labelOf({ kind, subject = "" }: Step<unknown>): string {
  return `${kind}:${subject}`;
}

function shortDigests({ inputs }: Step<unknown>): Record<string, string> {
  const all = Object.entries({ ...inputs, Clipwright: codeDigest() });
  return Object.fromEntries(all.map(([name, value]) => [name, digestOf(value).slice(0, SHORT_DIGEST)]));
}
