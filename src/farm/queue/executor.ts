import { readFile } from "node:fs/promises";
import type { Blenders } from "../../blender/blenders.js";
import type { FbxScene } from "../../blender/fbx-job.js";
import { stampOf, stampsOf } from "../../blender/file-stamp.js";
import type { Installation } from "../../blender/installations.js";
import type { SourceFile } from "../../blender/job-runner.js";
import type { Job, Survey } from "../../blender/jobs.js";
import { digestOf, sha256 } from "../../cache/digest.js";
import type { SharedCacheSettings } from "../../cache/remote.js";
import { SharedCache } from "../../cache/shared-cache.js";
import type { Content, Entry, Store } from "../../cache/store.js";
import type { Project } from "../../config/project.js";
import { ClipwrightError, failure } from "../../diagnostics/failure.js";
import { doAssemblyTask } from "../../pipeline/bundle/assembly-work.js";
import { doClipTask, type Samples, shape } from "../../pipeline/bundle/clip-work.js";
import { portableLibraries } from "../../pipeline/sources/blend/libraries.js";
import { doCheckTask } from "../../pipeline/validate/check-work.js";
import { Checkouts, type Locator } from "./checkouts.js";
import {
  type Batch,
  type BlenderWork,
  type Done,
  type Item,
  type Opening,
  type Outcome,
  sourceKey,
} from "./messages.js";

const MAKE_RELATIVE = "In Blender, use File > External Data > Make Paths Relative, and save.";
// Redis keeps the outcomes of its last 10,000 jobs in memory.
const MOST_IN_OUTCOME = 2000;

/** The shared cache has no good copy of an input. */
class Lacking extends Error {}

/** Where a job's files are on this machine, and the stamps that they had when their content was known to be right. */
interface Sources {
  locate: Locator;
  stamps: string;
}

/** Runs a worker's jobs. Anything that it throws is this machine's fault, so the job is worth trying again. */
export class Executor {
  readonly #checkouts: Checkouts;
  readonly #sharedCaches = new Map<string, SharedCache>();

  constructor(
    private readonly project: Project,
    private readonly store: Store,
    private readonly blenders: Blenders,
  ) {
    this.#checkouts = new Checkouts(2 * project.jobs);
  }

  async run(blender: Installation, batch: Batch): Promise<Outcome[]> {
    const shared = this.#sharedCacheAt(batch.sharedCache);
    try {
      if (batch.kind === "clips") {
        const task = batch.common;
        return await this.#each(shared, batch.items, async ({ shaping, samples }) => {
          const loaded = await this.#input<Samples["meta"]>(shared, samples);
          return doClipTask(task, shaping, () => shape(loaded, task.rig, shaping));
        });
      }
      const load = <Meta>(key: string) => this.#input<Meta>(shared, key);
      if (batch.kind === "assembly") return await this.#each(shared, batch.items, (task) => doAssemblyTask(task, load));
      if (batch.kind === "checks")
        return await this.#each(shared, batch.items, (work) => doCheckTask(batch.common, work, load));
      if (batch.kind === "fbx") {
        return await this.#each(shared, batch.items, async ({ scene }) =>
          this.blenders.writeFbx(blender, (await this.#input<FbxScene>(shared, scene)).meta),
        );
      }
      const { common, items } = batch;
      assertMissing(common.missing);
      return await this.#withSources(shared, common.reads, (sources) =>
        this.#each(shared, items, async (work) => {
          const whole = "stored" in work ? (await this.#input<BlenderWork>(shared, work.stored)).meta : work;
          return this.#runInBlender(blender, common, whole, sources);
        }),
      );
    } catch (thrown) {
      const outcome = this.#faultOf(thrown);
      return batch.items.map(() => outcome);
    } finally {
      this.store.trimIfGrown(this.project.cacheLimitBytes);
    }
  }

  async close(): Promise<void> {
    await this.#checkouts.close();
    await Promise.all([...this.#sharedCaches.values()].map((shared) => shared.close()));
  }

  /** Runs the items in turn, so that only one Blender opens the file. Each result uploads while the next is made. */
  async #each<Work>(
    shared: SharedCache,
    items: readonly Item<Work>[],
    make: (work: Work) => Promise<Content<unknown>>,
  ): Promise<Outcome[]> {
    const outcomes: Promise<Outcome>[] = [];
    for (const { key, work } of items) {
      const start = performance.now();
      const made = await make(work).catch((thrown) => this.#faultOf(thrown));
      const ms = Math.ceil(performance.now() - start);
      const result = "meta" in made ? await this.store.put(checked(key), made) : made;
      const outcome = "meta" in result ? shared.upload(key).then(() => doneWith(result, ms)) : Promise.resolve(result);
      outcome.catch(() => {});
      outcomes.push(outcome);
    }
    return Promise.all(outcomes);
  }

  async #runInBlender(blender: Installation, opening: Opening, work: BlenderWork, { locate, stamps }: Sources) {
    const { path, libraries, files, borrowFrom, importing } = opening.document;
    const located = (paths: Record<string, string>): Record<string, string> =>
      Object.fromEntries(Object.entries(paths).map(([name, other]) => [name, locate(other)]));
    const document = {
      path: locate(path),
      digest: digestOf([opening, stamps]),
      libraries: located(libraries),
      files: located(files),
      borrowFrom: borrowFrom && locate(borrowFrom),
      importing,
      scripts: this.project.scripts,
    };
    const job = { ...work, document } as Job;
    const result = await this.blenders.run(blender, job).finally(() => {
      // Otherwise a result made from the new content would be shared under the key of the old content.
      if (stampsAt(opening.reads, locate) !== stamps) throw new Error("A source changed while Blender was reading it.");
    });
    return job.kind === "survey" ? { meta: portableLibraries(result.meta as Survey, document.path) } : result;
  }

  async #withSources<Result>(
    shared: SharedCache,
    files: readonly SourceFile[],
    work: (sources: Sources) => Promise<Result>,
  ): Promise<Result> {
    const fixed = files.find(({ isFixed }) => isFixed);
    if (!fixed) {
      const read = (file: SourceFile) => this.#source(shared, file);
      return this.#checkouts.use(files, read, (locate) => work({ locate, stamps: stampsAt(files, locate) }));
    }
    const locate: Locator = (path) => path;
    const stamps = stampsAt(files, locate);
    for (const { path, digest } of files) {
      const bytes = await readFile(path).catch(() => undefined);
      if (bytes && sha256(bytes) === digest) continue;
      throw failure(
        "content",
        "absolute-link",
        `It links ${fixed.path} by its absolute path, so a worker must have the same files at the same paths. One lacks ${path}.`,
        MAKE_RELATIVE,
      );
    }
    return work({ locate, stamps });
  }

  async #input<Meta>(shared: SharedCache, key: string): Promise<Entry<Meta>> {
    const local = this.store.get<Meta>(checked(key));
    const entry = typeof local === "string" ? await shared.download<Meta>(key) : local;
    if (!entry) throw new Lacking();
    return entry;
  }

  async #source(shared: SharedCache, file: SourceFile): Promise<Uint8Array> {
    const key = sourceKey(file);
    const local = this.store.get(key);
    if (typeof local !== "string") return local.payload;
    const payload = await shared.readFile(key);
    if (!payload || sha256(payload) !== file.digest) throw new Lacking();
    await this.store.put(key, { meta: null, payload });
    return payload;
  }

  #faultOf(thrown: unknown): Exclude<Outcome, Done> {
    if (thrown instanceof Lacking) return { lacksInput: true };
    if (!(thrown instanceof ClipwrightError) || thrown.fault !== "content") throw thrown;
    return {
      refused: thrown.diagnostics.map((item) => ({ ...item, message: this.#checkouts.unlocate(item.message) })),
    };
  }

  /** The worker's own setting wins, since a network drive can have a different path on this machine. */
  #sharedCacheAt(named: SharedCacheSettings): SharedCache {
    const settings = this.project.sharedCache ?? named;
    const shared = this.#sharedCaches.get(settings.location) ?? new SharedCache(settings, this.store);
    this.#sharedCaches.set(settings.location, shared);
    return shared;
  }
}

/**
 * Fails if this worker has a file that the build lacks. Blender would read the file, and the result would be shared
 * under the key of a build without it.
 */
function assertMissing(paths: readonly string[]): void {
  const present = paths.find((path) => stampOf(path).stamp !== "");
  if (present === undefined) return;
  const message = `It links ${present} by its absolute path. A worker has that file, and this machine does not.`;
  throw failure("content", "absolute-link", message, `Put it among the character's files. ${MAKE_RELATIVE}`);
}

function doneWith({ digest, meta, payload }: Entry<unknown>, ms: number): Done {
  return payload.length === 0 && JSON.stringify(meta).length <= MOST_IN_OUTCOME ? { digest, ms, meta } : { digest, ms };
}

/** Checks the form of a key, because the key is used as a file name. */
function checked(key: string): string {
  if (!/^[0-9a-f]{64}$/.test(key)) throw new Error("The job was not made by Clipwright.");
  return key;
}

function stampsAt(files: readonly SourceFile[], locate: Locator): string {
  return stampsOf(files.map(({ path }) => locate(path)));
}
