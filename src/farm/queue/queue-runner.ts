import compareVersions from "semver/functions/rcompare.js";
import satisfies from "semver/functions/satisfies.js";
import type { Release } from "../../blender/blend-header.js";
import { fitting, type Installation } from "../../blender/installations.js";
import type { JobOptions, JobRunner } from "../../blender/job-runner.js";
import type { Job, Results } from "../../blender/jobs.js";
import { digestOf } from "../../cache/digest.js";
import type { SharedResult, StoredEntry } from "../../cache/step.js";
import type { Entry } from "../../cache/store.js";
import type { Project } from "../../config/project.js";
import { ClipwrightError } from "../../diagnostics/failure.js";
import { compareText } from "../../diagnostics/wording.js";
import type { ClipRunner } from "../../pipeline/bundle/clip-runner.js";
import type { RemoteRunner } from "../../pipeline/sources/common/source-request.js";
import { Batcher } from "./batcher.js";
import { Channel } from "./channel.js";
import type { Connection } from "./connection.js";
import { type InputUploads, lostInTransit, type Upload } from "./input-uploads.js";
import { type Batch, type Item, NO_BLENDER, type Outcome, queueName, termsOf } from "./messages.js";
import { WorkerMonitor } from "./worker-monitor.js";

// A job that plays no frames counts as this many, so that small jobs share a batch and one opening of their file.
const FRAMES_OF_OTHER_WORK = 40;
// How long the work on a frame takes, beside Blender's playing of it.
const SHARE_OF_PLAYING = { analysis: 0.1, reduction: 0.5 };

interface Piece {
  /** Work that no Blender had a part in can go to any worker. */
  blender?: Installation;
  batch: Pick<Batch, "kind" | "common">;
  /** Pieces with the same group may go in one batch. */
  group: unknown;
  item: Item<unknown>;
  frames: number;
  needs: Upload[];
  signal: AbortSignal;
  /** No worker will need the result, so it need not be in the local cache, and may come with the outcome. */
  isFleeting?: boolean;
  onWorked?: JobOptions["onWorked"];
}

/** Hands a build's work to a farm's workers. */
export class QueueRunner implements JobRunner, RemoteRunner, ClipRunner {
  jobsSent = 0;
  readonly #monitor: WorkerMonitor;
  readonly #channels = new Map<string, Channel>();
  readonly #batcher = new Batcher<Item<unknown>, Outcome>();
  readonly #closing = new AbortController();
  readonly #digests = new WeakMap<object, string>();
  #offered?: Promise<Installation[]>;
  #anyOffered?: Promise<Installation>;

  /** `own` are this machine's Blenders. They do no work, but say which Blender the workers must have. */
  constructor(
    private readonly project: Project,
    private readonly connection: Connection,
    private readonly uploads: InputUploads,
    private readonly own: JobRunner | undefined,
  ) {
    this.#monitor = new WorkerMonitor(connection, termsOf(project), project.limits.workerWaitSeconds);
  }

  async assertPresent(): Promise<void> {
    await (this.own ? this.own.assertPresent() : this.#workersBlenders());
  }

  warm(): void {}

  async choose(release: Release, except: readonly string[]): Promise<Installation> {
    if (this.own) return this.own.choose(release, except);
    return fitting(
      release,
      (await this.#workersBlenders()).filter(({ executable }) => !except.includes(executable)),
    );
  }

  async run<Kind extends Job["kind"]>(blender: Installation, job: Job & { kind: Kind }, options: JobOptions) {
    const entry = await this.#fetch<Results[Kind]>(this.#pieceOf(blender, job, options));
    return options.key === undefined ? { meta: entry.meta, payload: entry.payload } : entry;
  }

  runAndLeave: RemoteRunner["runAndLeave"] = (blender, job, options) =>
    this.#submit(this.#pieceOf(blender, job, options));

  writeFbx: JobRunner["writeFbx"] = (blender, scene, { key, signal }) => {
    const supply = this.uploads.ofData(scene);
    this.jobsSent++;
    return this.#fetch({
      blender,
      batch: { kind: "fbx", common: null },
      group: "fbx",
      item: { key, work: { scene: supply.key } },
      frames: scene.frameCount || Number.POSITIVE_INFINITY,
      needs: [supply],
      signal,
    });
  };

  delegate: ClipRunner["delegate"] = (blender, { task, shaping, samples, key, signal }) => {
    const piece: Piece = {
      blender,
      batch: { kind: "clips", common: task },
      group: Object.values(task).map((part) => (typeof part === "object" ? this.#digestOnce(part) : part)),
      item: { key, work: { shaping, samples: samples.key } },
      frames: shaping.times.length * SHARE_OF_PLAYING[task.kind],
      needs: [this.uploads.ofEntry(samples)],
      signal,
    };
    // Every analysis is read here. Most reduced keys are read only by the worker that assembles them.
    return task.kind === "analysis" ? this.#fetch({ ...piece, isFleeting: true }) : this.#submit(piece);
  };

  perform: ClipRunner["perform"] = (blender, { kind, common, work, inputs, frames, key, signal }) =>
    this.#fetch({
      blender,
      batch: { kind, common } as Piece["batch"],
      group: [kind, common && this.#digestOnce(common)],
      item: { key, work },
      frames: frames ?? Number.POSITIVE_INFINITY,
      needs: inputs.map((input) => this.uploads.ofEntry(input)),
      signal,
      isFleeting: true,
    });

  async close(): Promise<void> {
    this.#closing.abort();
    this.uploads.close();
    await Promise.all([this.own?.close(), ...[...this.#channels.values()].map((channel) => channel.close())]);
    this.connection.close();
  }

  #pieceOf(blender: Installation, job: Job, { key, signal, onWorked, ...options }: JobOptions): Piece {
    const { document: whole, ...fields } = job;
    const { digest: _, scripts: __, ...document } = whole;
    const reads = options.reads.filter((file) => "path" in file);
    const missing = options.reads.flatMap((file) => ("missing" in file ? [file.missing] : []));
    const common = { document, reads, missing };
    const bulk = "take" in job && job.take.kind === "given" ? [this.uploads.ofData(fields)] : [];
    const work = bulk.length > 0 ? { kind: job.kind, stored: bulk[0].key } : fields;
    this.jobsSent++;
    return {
      blender,
      batch: { kind: "blender", common },
      group: [job.kind, common],
      item: { key: key ?? digestOf(["job", blender.identity, termsOf(this.project), common, work]), work },
      frames: "frames" in job ? job.frames.length : FRAMES_OF_OTHER_WORK,
      needs: [...reads.map((source) => this.uploads.ofSource(source)), ...bulk],
      signal,
      onWorked,
    };
  }

  async #fetch<Meta>(piece: Piece): Promise<StoredEntry<Meta>> {
    const result = await this.#submit<Meta>(piece);
    return { ...(await result.load()), stored: true };
  }

  /** An entry can be damaged or evicted in transit, so a piece is sent a second time before the cache is blamed. */
  async #submit<Meta>(piece: Piece, isRepeat = false): Promise<SharedResult<Meta>> {
    const repeat = async (): Promise<SharedResult<Meta>> => {
      if (isRepeat) throw lostInTransit();
      return this.#submit(piece, true);
    };
    const outcome = await this.#send(piece);
    if ("refused" in outcome) throw new ClipwrightError("content", outcome.refused);
    if ("lacksInput" in outcome) {
      // Every input is sent again, since a worker stops at the first input that it lacks.
      if (!isRepeat) await Promise.all(piece.needs.map((supply) => this.uploads.replace(supply)));
      return repeat();
    }
    piece.onWorked?.(outcome.ms);
    this.uploads.noteShared(piece.item.key);
    const { digest, meta } = outcome;
    const load = async (): Promise<Entry<Meta>> => {
      if (piece.isFleeting && meta !== undefined) return { digest, meta: meta as Meta, payload: new Uint8Array() };
      return (await this.uploads.collect<Meta>(piece.item.key)) ?? (await repeat()).load();
    };
    return { digest, load };
  }

  async #send({ batch, group, item, frames, needs, signal, ...piece }: Piece): Promise<Outcome> {
    const blender = piece.blender ?? (await this.#anyWorker());
    await Promise.all(needs.map((supply) => this.uploads.provide(supply)));
    signal.throwIfAborted();
    const sharedCache = this.uploads.settings;
    return this.#batcher.add(JSON.stringify([blender.identity, group]), item, frames, (items) =>
      this.#channelTo(blender).send({ ...batch, sharedCache, items } as Batch),
    );
  }

  /** Remembers digests, because a rig and a skeleton are large and are passed again with every clip. */
  #digestOnce(value: object): string {
    const digest = this.#digests.get(value) ?? digestOf(value);
    this.#digests.set(value, digest);
    return digest;
  }

  #channelTo(blender: Installation): Channel {
    this.#closing.signal.throwIfAborted();
    const name = queueName({ identity: blender.identity, terms: termsOf(this.project) });
    const channel = this.#channels.get(name) ?? new Channel(this.connection, this.#monitor, name, blender);
    this.#channels.set(name, channel);
    return channel;
  }

  #anyWorker(): Promise<Installation> {
    this.#anyOffered ??= this.#monitor
      .find("these settings", () => true, this.#closing.signal)
      .then(([{ identity, version }]) => ({ executable: identity, identity, version }));
    return this.#anyOffered;
  }

  /**
   * The workers' Blenders, newest first. The list is read once, so that workers that join or leave do not change the
   * build's Blender.
   */
  #workersBlenders(): Promise<Installation[]> {
    const { version: range = "*" } = this.project.blender;
    const wanted = range === "*" ? "a Blender" : `Blender ${range}`;
    this.#offered ??= this.#monitor
      .find(
        wanted,
        ({ identity, version }) => identity !== NO_BLENDER.identity && satisfies(version, range),
        this.#closing.signal,
      )
      .then((offers) =>
        offers
          .map(({ identity, version }) => ({ executable: identity, identity, version }))
          .sort((a, b) => compareVersions(a.version, b.version) || compareText(a.identity, b.identity)),
      );
    return this.#offered;
  }
}
