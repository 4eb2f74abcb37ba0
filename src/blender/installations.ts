import { lstatSync, statSync } from "node:fs";
import satisfies from "semver/functions/satisfies.js";
import { type ClipwrightError, failure } from "../diagnostics/failure.js";
import { list } from "../diagnostics/wording.js";
import { type Release, releaseOf, releaseText } from "./blend-header.js";
import {
  findExecutables,
  hasStoreBlender,
  isAppAlias,
  resolveExecutable,
  STORE_BLENDER_ADVICE,
} from "./find-executables.js";
import type { FailedAddon, Greeting } from "./jobs.js";
import { type Pool, StartFailed } from "./pool.js";
import { WorkerLost } from "./worker.js";

export interface BlenderChoice {
  /** The flag or setting that named the executables, for use in messages. */
  origin: string;
  /** If this list is empty, the machine is searched for Blenders. */
  executables: readonly string[];
  version?: string;
}

export interface Installation {
  executable: string;
  version: string;
  /** Blender's version, build and platform. It is part of cache keys. */
  identity: string;
}

/** Remembers each executable's greeting between runs, since starting Blender to ask takes a second. */
export interface GreetingStore {
  read(executable: string): Promise<Remembered | undefined>;
  write(executable: string, remembered: Remembered): Promise<void>;
}

export interface Remembered {
  stamp: string;
  greeting: Greeting;
}

const OLDEST_SUPPORTED = 304;
const GET_BLENDER =
  "Install Blender 3.4 or later from blender.org, or give its path with --blender or CLIPWRIGHT_BLENDER.";

/** The Blenders that a project may use. It also chooses which Blender opens each file. */
export class Installations {
  readonly #known = new Map<string, Promise<Installation>>();
  #executables?: string[];

  constructor(
    private readonly choice: BlenderChoice,
    private readonly pool: Pool,
    private readonly store?: GreetingStore,
  ) {}

  /** The paths of the Blenders, in order of preference. */
  executables(): string[] {
    this.#executables ??= this.#find();
    return this.#executables;
  }

  /** Chooses the same Blender as `fitting`, but starts no more Blenders than it needs to find the answer. */
  async choose(release: Release, except: readonly string[] = []): Promise<Installation> {
    const usable: Installation[] = [];
    const faults: unknown[] = [];
    for (const executable of this.executables().filter((path) => !except.includes(path))) {
      try {
        const installation = await this.describe(executable);
        if (releaseOf(installation.version) >= release) return installation;
        usable.push(installation);
      } catch (fault) {
        faults.push(fault);
      }
    }
    if (usable.length === 0 && faults.length > 0) throw faults[0];
    return fitting(release, usable);
  }

  /** Rejects, naming the cause, for an executable that this project cannot use. */
  describe(executable: string): Promise<Installation> {
    const known = this.#known.get(executable) ?? this.#identify(executable);
    this.#known.set(executable, known);
    // A failure is not remembered, since the user may fix its cause before the next call.
    known.catch(() => this.#known.delete(executable));
    return known;
  }

  /**
   * Checks that a running worker is still the Blender that was remembered. A launcher can hide an update of Blender.
   */
  async confirm(installation: Installation, greeting: Greeting): Promise<boolean> {
    if (identityOf(greeting) === installation.identity && this.#fault(installation.executable, greeting) === undefined)
      return true;
    this.#known.delete(installation.executable);
    this.pool.retire(installation.executable);
    await this.store?.write(installation.executable, { stamp: "", greeting });
    return false;
  }

  #find(): string[] {
    const { executables, origin } = this.choice;
    const found =
      executables.length > 0 ? executables.flatMap((name) => resolveExecutable(name) ?? []) : findExecutables();
    if (found.length > 0) return found;
    const message =
      executables.length > 0
        ? `There is no Blender at ${list(executables, 6, "or")}, which ${origin} names.`
        : "Blender was not found.";
    throw failure("machine", "no-blender", message, hasStoreBlender() ? STORE_BLENDER_ADVICE : GET_BLENDER);
  }

  async #identify(executable: string): Promise<Installation> {
    const remembered = await this.store?.read(executable);
    const current = remembered && remembered.stamp === programStamp(executable, remembered.greeting);
    const greeting = current ? remembered.greeting : await this.#greet(executable);
    const fault = this.#fault(executable, greeting);
    if (fault) throw fault;
    if (!current) await this.store?.write(executable, { stamp: programStamp(executable, greeting), greeting });
    return { executable, version: greeting.version, identity: identityOf(greeting) };
  }

  async #greet(executable: string): Promise<Greeting> {
    try {
      return (await this.pool.request(executable)).greeting;
    } catch (thrown) {
      throw startFailure(thrown);
    }
  }

  #fault(executable: string, greeting: Greeting): ClipwrightError | undefined {
    const { version, hasNumpy, hasExporter, failedAddons } = greeting;
    const which = `Blender ${version} (${executable})`;
    if (releaseOf(version) < OLDEST_SUPPORTED)
      return failure("machine", "no-blender", `${which} is too old.`, GET_BLENDER);
    if (this.choice.version && !satisfies(version, this.choice.version)) {
      const message = `${which} is not among the versions that the project allows: ${this.choice.version}.`;
      return failure("machine", "no-blender", message, "Install one of those, or change blender.version.");
    }
    if (!hasNumpy)
      return failure(
        "machine",
        "blender-incomplete",
        `${which} has no numpy.`,
        "Install it. On Debian and Ubuntu: sudo apt install python3-numpy.",
      );
    if (!hasExporter)
      return failure("machine", "blender-incomplete", `${which} has no glTF exporter.`, "Install Blender again.");
    return failedAddons.length === 0 ? undefined : addonFailure(which, failedAddons[0]);
  }
}

function addonFailure(blender: string, { name, modules, error }: FailedAddon): ClipwrightError {
  const fail = (cause: string, fix: string): ClipwrightError =>
    failure("machine", "blender-incomplete", `${blender} could not turn on the add-on ${name}: ${cause}`, fix);
  if (modules.length === 0)
    return fail("it is not installed.", "Install it in that Blender, or take it out of addons.");
  if (modules.length > 1) return fail(`it could be ${list(modules, 6, "or")}.`, "Give that whole name in addons.");
  return fail(error ?? "it failed to load.", "Install a version that works in that Blender, or take it out of addons.");
}

/**
 * Chooses the first Blender that is at least as new as the file. If there is none, it chooses the newest Blender of the
 * file's major version, which can open the file but may not understand everything in it.
 */
export function fitting(release: Release, usable: readonly Installation[]): Installation {
  if (usable.length === 0) throw failure("machine", "no-blender", "No other Blender was found.", GET_BLENDER);
  const [newest] = usable.toSorted((a, b) => releaseOf(b.version) - releaseOf(a.version));
  const found = usable.find(({ version }) => releaseOf(version) >= release) ?? newest;
  if (Math.floor(releaseOf(found.version) / 100) >= Math.floor(release / 100)) return found;
  const needed = releaseText(release);
  const message = `It was saved by Blender ${needed}, which is too new for Blender ${list(usable.map(({ version }) => version))}.`;
  throw failure(
    "content",
    "blender-too-old",
    message,
    `Install Blender ${needed} or later, and name it with --blender or the blender setting.`,
  );
}

export function startFailure(thrown: unknown): unknown {
  if (!(thrown instanceof StartFailed && thrown.cause instanceof WorkerLost)) return thrown;
  const { how, lastLines } = thrown.cause;
  const message = `${thrown.message} did not start as Blender (${how}).${lastLines && ` Its last words: ${lastLines}`}`;
  const isFromStore = /[\\/]WindowsApps[\\/]/i.test(thrown.message);
  return failure("machine", "no-blender", message, isFromStore ? STORE_BLENDER_ADVICE : GET_BLENDER);
}

function identityOf({ version, build }: Greeting): string {
  // Messages show the identity, and Debian's build fills every field with "Unknown".
  const words = [version, ...build.split(" "), process.platform, process.arch];
  return words.filter((word) => word !== "Unknown").join(" ");
}

function programStamp(executable: string, { binary }: Greeting): string {
  const stats = [executable, binary].map((path) =>
    isAppAlias(path) ? lstatSync(path) : statSync(path, { throwIfNoEntry: false }),
  );
  return stats.map((stat) => `${stat?.size} ${stat?.mtimeMs} ${stat?.ino}`).join();
}
