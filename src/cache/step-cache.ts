import { list } from "../diagnostics/wording.js";
import { codeDigest } from "./code-digest.js";
import { digestOf } from "./digest.js";
import type { SharedCache } from "./shared-cache.js";
import type { SharedResult, Step, StoredEntry } from "./step.js";
import { Lazy } from "./step-inputs.js";
import type { Content, Entry, Store } from "./store.js";

export interface Explanation {
  kind: string;
  subject?: string;
  reason: string;
}

/** For each step, the key that it last had, and short digests of its inputs. */
type Ledger = Record<string, { key: string; inputs: Record<string, string> }>;

const SHORT_DIGEST = 8;

/** Runs one character's steps through the cache, and can say why each had to be made. */
export class StepCache {
  /** The steps that had to be made since `begin`, each with the reason. */
  made: Explanation[] = [];
  #madeKeys = new Set<string>();
  /** The entries that this build and the previous build used. Older entries are dropped, so memory does not grow. */
  #current = new Map<string, Entry<unknown>>();
  #previous = new Map<string, Entry<unknown>>();
  /** The steps that are running, that have failed in this attempt, or whose results were left in the shared cache. */
  #making = new Map<string, Promise<Entry<unknown> | SharedResult<unknown>>>();
  readonly #keys = new WeakMap<object, string>();
  readonly #ledgerKey: string;
  readonly #ledger: Ledger;
  #seen: Step<unknown>[] = [];
  #fetched = false;
  #builds = 0;
  /** The keys that `prefetch` could not get from the shared cache. */
  readonly #notShared = new Map<string, "absent" | "damaged">();

  constructor(
    private readonly store: Store,
    owner: string,
    private readonly sharedCache?: SharedCache,
  ) {
    this.#ledgerKey = digestOf(["ledger of keys", owner]);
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
    this.#fetched = false;
    this.#builds++;
    this.#previous = this.#current;
    this.#current = new Map();
  }

  /** Forgets the steps that failed or are still running. They belong to an attempt that is over, and may fail for that. */
  abandon(): void {
    this.#making = new Map();
  }

  async end(): Promise<void> {
    if (this.made.length > 0 || this.#fetched) {
      for (const step of this.#seen) {
        const [label, key] = [labelOf(step), this.keyOf(step)];
        if (this.#ledger[label]?.key !== key) this.#ledger[label] = { key, inputs: shortDigests(step) };
      }
      await this.store.put(this.#ledgerKey, { meta: this.#ledger });
    }
    if (!this.sharedCache) return;
    for (const step of this.#seen) this.sharedCache.offer(this.keyOf(step));
    // A cached result means that the steps behind it were not seen in this build, but another machine needs them too.
    for (const { key, inputs } of Object.values(this.#ledger))
      if (inputs.Clipwright === shortDigest(codeDigest())) this.sharedCache.offer(key);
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
    const result = await this.#resultOf(step);
    if (!("load" in result)) return result;
    const downloaded = this.#lookUp(step);
    return typeof downloaded === "string" ? result.load() : downloaded;
  }

  async #resultOf<Meta>(step: Step<Meta>): Promise<Entry<Meta> | SharedResult<Meta>> {
    const key = this.keyOf(step);
    const underWay = this.#making;
    const found = underWay.get(key) ?? this.#lookUp(step);
    if (typeof found !== "string") return found as Entry<Meta>;
    const making = this.#fetchOrMake(step, found === "damaged");
    underWay.set(key, making);
    const result = await making;
    if (!("load" in result)) underWay.delete(key);
    return result;
  }

  /** The result that an earlier build left under this key, if this machine still has it. */
  peek<Meta>(key: string): Entry<Meta> | undefined {
    const entry = this.store.get<Meta>(key);
    return typeof entry === "string" ? undefined : entry;
  }

  /** Wraps the step's result so that it can be an input of later steps. */
  lazy<Meta>(step: Step<Meta>): Lazy<Entry<Meta>> {
    return new Lazy(
      () => this.run(step),
      () => this.keyOf(step),
      () => this.digest(step),
    );
  }

  /** The digest of the step's result, for the keys of later steps. A cached result is not loaded to find it. */
  async digest(step: Step<unknown>): Promise<string> {
    const key = this.keyOf(step);
    return this.store.peekDigest(key) ?? (await this.#sharedDigest(key)) ?? (await this.#resultOf(step)).digest;
  }

  /** Downloads these steps' results together, for a caller that will then run them one by one. */
  async prefetch(steps: readonly Step<unknown>[]): Promise<void> {
    const source = this.#source;
    if (!source) return;
    const wanted = steps.map((step) => this.keyOf(step)).filter((key) => this.store.peekDigest(key) === undefined);
    await Promise.all(
      wanted.map(async (key) => {
        const found = await source.fetch(key);
        if (typeof found === "string") this.#notShared.set(key, found);
        else this.#fetched = true;
      }),
    );
  }

  /**
   * The shared cache to read from. Only a watch's first build reads it: after that, most misses come from a save on
   * this machine, so asking is not worth the wait.
   */
  get #source(): SharedCache | undefined {
    return this.#builds > 1 ? undefined : this.sharedCache;
  }

  /** Asks the shared cache for a result's digest, and notes the answer locally so that the next build need not ask. */
  async #sharedDigest(key: string): Promise<string | undefined> {
    if (!this.sharedCache) return undefined;
    const noteKey = digestOf(["shared digest", key]);
    const note = this.store.get<string>(noteKey);
    if (typeof note !== "string") return note.meta;
    const digest = await this.#source?.fetchDigest(key);
    if (digest !== undefined) await this.store.put(noteKey, { meta: digest });
    return digest;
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

  async #fetchOrMake<Meta>(step: Step<Meta>, damaged: boolean): Promise<Entry<Meta> | SharedResult<Meta>> {
    const key = this.keyOf(step);
    const [made, madeKeys] = [this.made, this.#madeKeys];
    const source = this.#source;
    const found = source ? (this.#notShared.get(key) ?? (await source.fetch<Meta>(key))) : "absent";
    if (typeof found !== "string") {
      this.#fetched = true;
      if (!step.bulky) this.#current.set(key, found);
      return found;
    }
    const result = await step.make(key);
    const entry = "load" in result ? result : await this.#keep(key, result);
    madeKeys.add(key);
    made.push({
      kind: step.kind,
      subject: step.subject,
      reason: damaged || found === "damaged" ? "its cache entry was damaged" : this.#reason(step),
    });
    if (!step.bulky && !("load" in entry)) this.#current.set(key, entry);
    return entry;
  }

  async #keep<Meta>(key: string, result: Content<Meta> | StoredEntry<Meta>): Promise<Entry<Meta>> {
    if ("stored" in result) return result;
    const entry = await this.store.put(key, result);
    this.sharedCache?.send(key);
    return entry;
  }

  #reason(step: Step<unknown>): string {
    if (!Object.hasOwn(this.#ledger, labelOf(step))) return "it is new";
    const before = this.#ledger[labelOf(step)].inputs;
    const changed = Object.entries(shortDigests(step)).filter(([name, digest]) => before[name] !== digest);
    return changed.length > 0 ? `${list(changed.map(([name]) => name))} changed` : "it was not in the cache";
  }
}

function labelOf({ kind, subject = "" }: Step<unknown>): string {
  return `${kind}:${subject}`;
}

function shortDigests({ inputs }: Step<unknown>): Record<string, string> {
  const all = Object.entries({ ...inputs, Clipwright: codeDigest() });
  return Object.fromEntries(all.map(([name, value]) => [name, shortDigest(value)]));
}

function shortDigest(value: unknown): string {
  return digestOf(value).slice(0, SHORT_DIGEST);
}
