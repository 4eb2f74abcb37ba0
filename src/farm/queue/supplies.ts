import { readFile } from "node:fs/promises";
import { InputChanged } from "../../blender/blenders.js";
import type { SourceFile } from "../../blender/crew.js";
import { digestOf, sha256 } from "../../cache/digest.js";
import type { SharedCacheSettings } from "../../cache/remote.js";
import { SharedCache } from "../../cache/shared-cache.js";
import type { Entry, Store } from "../../cache/store.js";
import { ClipwrightError, failure } from "../../diagnostics/failure.js";
import { sourceKey } from "./messages.js";

/** An entry that a worker needs. */
export interface Supply {
  key: string;
  /** Sees that the local cache has it. */
  prepare(): Promise<unknown>;
}

const CHECK_THE_CACHE = "See that this machine and every worker can read and write the same shared cache.";

/** A build's side of the shared cache. Unlike a cache, a queue cannot carry on without it. */
export class Supplies {
  readonly #shared: SharedCache;
  /** Entries that are in the shared cache, or on their way. */
  readonly #provided = new Map<string, Promise<void>>();

  constructor(
    private readonly store: Store,
    readonly settings: SharedCacheSettings,
  ) {
    this.#shared = new SharedCache(settings, store);
  }

  ofSource(source: SourceFile): Supply {
    const key = sourceKey(source);
    return { key, prepare: async () => this.store.put(key, { meta: null, payload: await readUnchanged(source) }) };
  }

  ofData(data: unknown): Supply {
    const key = digestOf(["data", data]);
    return { key, prepare: () => this.store.put(key, { meta: data }) };
  }

  /** `isLacking` says that a worker found it absent or damaged. */
  provide({ key, prepare }: Supply, isLacking = false): Promise<void> {
    const known = isLacking ? undefined : this.#provided.get(key);
    if (known) return known;
    const providing = needingTheCache(async () => {
      if (!isLacking && (await this.#shared.has(key))) return;
      await prepare();
      await this.#shared.upload(key);
    });
    this.#provided.set(key, providing);
    providing.catch(() => this.#provided.delete(key));
    return providing;
  }

  /** Undefined if it is absent or damaged. */
  async collect<Meta>(key: string): Promise<Entry<Meta> | undefined> {
    const entry = await needingTheCache(() => this.#shared.download<Meta>(key));
    if (entry) this.#provided.set(key, Promise.resolve());
    return entry;
  }

  close(): Promise<void> {
    return this.#shared.close();
  }
}

export function lostInTransit(): ClipwrightError {
  return failure(
    "machine",
    "no-queue",
    "What was put in the shared cache did not reach the other side.",
    CHECK_THE_CACHE,
  );
}

async function needingTheCache<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (thrown) {
    if (thrown instanceof InputChanged || thrown instanceof ClipwrightError || !(thrown instanceof Error)) throw thrown;
    throw failure("machine", "no-queue", `${thrown.message} The queue cannot do without it.`, CHECK_THE_CACHE);
  }
}

async function readUnchanged({ path, digest }: SourceFile): Promise<Buffer> {
  const bytes = await readFile(path).catch(() => undefined);
  if (!bytes || sha256(bytes) !== digest) throw new InputChanged(path);
  return bytes;
}
