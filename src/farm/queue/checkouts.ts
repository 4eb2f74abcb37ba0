import { existsSync, mkdtempSync, readdirSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { SourceFile } from "../../blender/job-runner.js";
import { digestOf } from "../../cache/digest.js";
import { renameWithRetries } from "../../cache/rename.js";
import { systemCode } from "../../diagnostics/failure.js";

const PREFIX = "clipwright-worker-";
const NAME_LENGTH = 16;

/** Maps a path on the machine that started the build to that file's path on this machine. */
export type Locator = (path: string) => string;

/** Copies of sources for Blender to open, in the same layout as on the machine that started the build. */
export class Checkouts {
  readonly #folder: string;
  /** The least recently used checkout comes first. */
  readonly #open = new Map<string, { written: Promise<void>; users: number }>();
  /** The checkouts that are being removed. If one is needed again, it is filled only after the removal ends. */
  readonly #removing = new Map<string, Promise<void>>();

  /** `spare` is how many unused checkouts to keep, so that a Blender that has one open need not open it again. */
  constructor(private readonly spare: number) {
    void removeAbandoned();
    this.#folder = mkdtempSync(join(tmpdir(), `${PREFIX}${process.pid}-`));
  }

  async use<Result>(
    files: readonly SourceFile[],
    read: (file: SourceFile) => Promise<Uint8Array>,
    work: (locate: Locator) => Promise<Result>,
  ): Promise<Result> {
    const name = digestOf(files).slice(0, NAME_LENGTH);
    const locate: Locator = (path) => join(this.#folder, name, ...plainSegments(path));
    const checkout = this.#open.get(name) ?? { written: this.#removing.get(name) ?? Promise.resolve(), users: 0 };
    const fill = (): Promise<void> => writeMissing(files, read, locate);
    checkout.written = checkout.written.then(fill, fill);
    this.#open.delete(name);
    this.#open.set(name, checkout);
    checkout.users++;
    try {
      await checkout.written;
      return await work(locate);
    } finally {
      checkout.users--;
      await this.#trim();
    }
  }

  /** Rewrites each checkout path in the text to the path on the machine that started the build. */
  unlocate(text: string): string {
    const [first, ...rest] = text.split(this.#folder);
    // In a checkout, the drive C: is the folder C.
    return first + rest.map((part) => part.slice(1 + NAME_LENGTH).replace(/^\\([A-Za-z])(?=\\)/, "$1:")).join("");
  }

  close(): Promise<void> {
    return remove(this.#folder);
  }

  async #trim(): Promise<void> {
    const idle = [...this.#open].filter(([, { users }]) => users === 0);
    const surplus = idle.slice(0, -this.spare).map(([name]) => name);
    for (const name of surplus) {
      this.#open.delete(name);
      this.#removing.set(name, remove(join(this.#folder, name)));
    }
    for (const name of surplus) {
      await this.#removing.get(name);
      this.#removing.delete(name);
    }
  }
}

/**
 * Runs at each use of a checkout. The system may clear old temporary files, and Blender would then export the model
 * without the missing texture.
 */
async function writeMissing(
  files: readonly SourceFile[],
  read: (file: SourceFile) => Promise<Uint8Array>,
  locate: Locator,
) {
  for (const file of files) {
    const path = locate(file.path);
    if (existsSync(path)) continue;
    const bytes = await read(file);
    await mkdir(dirname(path), { recursive: true });
    // The file is renamed into place, so that a full disk cannot leave half a file under the real name.
    await writeFile(`${path}.part`, bytes);
    await renameWithRetries(`${path}.part`, path);
  }
}

/** Splits a Windows or POSIX path into segments, none of which can lead out of the checkout. */
function plainSegments(path: string): string[] {
  return path
    .replace(/^([A-Za-z]):/, "$1")
    .split(/[\\/]/)
    .map((segment) => (segment === ".." ? "_" : segment));
}

/** Removes the checkouts that killed workers have left behind. */
async function removeAbandoned(): Promise<void> {
  for (const name of readdirSync(tmpdir()).filter((other) => other.startsWith(PREFIX))) {
    try {
      process.kill(Number.parseInt(name.slice(PREFIX.length), 10), 0);
    } catch (thrown) {
      if (systemCode(thrown) === "ESRCH") await remove(join(tmpdir(), name));
    }
  }
}

async function remove(folder: string): Promise<void> {
  // On Windows a Blender may still hold a file. The next worker to start then removes the folder.
  await rm(folder, { recursive: true, force: true }).catch(() => {});
}
