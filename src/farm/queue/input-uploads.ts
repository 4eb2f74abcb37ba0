import pRetry from "p-retry";
import type { SourceFile } from "../../blender/job-runner.js";
import { digestOf } from "../../cache/digest.js";
import type { SharedCacheSettings } from "../../cache/remote.js";
import type { SharedCache } from "../../cache/shared-cache.js";
import type { Entry, Store } from "../../cache/store.js";
import { ClipwrightError, failure } from "../../diagnostics/failure.js";
import type { CachedInput } from "../../pipeline/bundle/clip-runner.js";
import { sourceKey } from "./messages.js";

/** An input that a worker needs to find in the shared cache. */
export interface Upload {
  key: string;
  isThere(): Promise<boolean>;
  send(): Promise<void>;
}

// Transfers are retried, so that a brief fault of the store does not end an overnight build.
const RETRIES = { retries: 3, minTimeout: 500, factor: 3, maxTimeout: 4000 };
const CHECK_THE_CACHE = "See that this machine and every worker can read and write the same shared cache.";

/** Sends a build's inputs and collects its results through the shared cache. A queue cannot work without that cache. */
export class InputUploads {
  /** The entries that are in the shared cache, or are being uploaded to it. */
  readonly #provided = new Map<string, Promise<void>>();
  /** The entries that are being sent again. Many pieces of work can miss the same entry, and they share one upload. */
  readonly #replacing = new Map<string, Promise<void>>();
  readonly #closing = new AbortController();

  constructor(
    private readonly store: Store,
    private readonly shared: SharedCache,
  ) {}

  get settings(): SharedCacheSettings {
    return this.shared.settings;
  }

  /** A source travels as it is, so this process need not read it again. The worker checks it against its digest. */
  ofSource(source: SourceFile): Upload {
    const key = sourceKey(source);
    const send = () => this.#insist(() => this.shared.uploadFile(key, source.path));
    return { key, isThere: () => this.shared.hasFile(key), send };
  }

  ofData(data: unknown): Upload {
    const key = digestOf(["data", data]);
    return this.ofEntry({ key, prepare: () => this.store.put(key, { meta: data }) });
  }

  ofEntry({ key, prepare }: CachedInput): Upload {
    const send = () => prepare().then(() => this.#insist(() => this.shared.upload(key)));
    return { key, isThere: () => this.shared.has(key), send };
  }

  provide({ key, isThere, send }: Upload): Promise<void> {
    const known = this.#provided.get(key);
    if (known) return known;
    const providing = this.#insist(isThere).then((isShared) => (isShared ? undefined : send()));
    this.#provided.set(key, providing);
    providing.catch(() => this.#provided.delete(key));
    return providing;
  }

  /** Uploads an input again, because a worker may have found it absent or damaged. */
  replace({ key, send }: Upload): Promise<void> {
    const replacing = this.#replacing.get(key) ?? send().finally(() => this.#replacing.delete(key));
    this.#replacing.set(key, replacing);
    return replacing;
  }

  /** Notes that a worker has put an entry in the shared cache. */
  noteShared(key: string): void {
    this.#provided.set(key, Promise.resolve());
  }

  /** Downloads a result. Returns undefined if the result is absent or damaged. */
  collect<Meta>(key: string): Promise<Entry<Meta> | undefined> {
    return this.#insist(() => this.shared.download<Meta>(key));
  }

  close(): void {
    this.#closing.abort();
  }

  async #insist<Result>(transfer: () => Promise<Result>): Promise<Result> {
    const { signal } = this.#closing;
    try {
      return await pRetry(transfer, {
        ...RETRIES,
        signal,
        shouldRetry: ({ error }) => !(error instanceof ClipwrightError),
      });
    } catch (thrown) {
      if (thrown instanceof ClipwrightError || !(thrown instanceof Error) || signal.aborted) throw thrown;
      throw failure("machine", "no-queue", `${thrown.message} The queue cannot do without it.`, CHECK_THE_CACHE);
    }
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
