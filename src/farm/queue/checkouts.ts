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

/** Where a file of the machine that started the build is on this one. */
export type Locator = (path: string) => string;

/** Copies of sources for Blender to open, laid out as they are where the build was started. */
export class Checkouts {
  readonly #folder: string;
  /** The least recently used first. */
  readonly #open = new Map<string, { written: Promise<void>; users: number }>();
  /** One that is wanted again is filled only once it has gone. */
  readonly #removing = new Map<string, Promise<void>>();

  /** `spare` is how many to keep that no job is using: a Blender that has one open need not open it again. */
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

  /** The text with each path in a checkout as it is where the build was started. */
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

/** At each use, since systems clear old temporary files, and Blender exports without a texture that it cannot find. */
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
    // A full disk must not leave half a file under its name.
    await writeFile(`${path}.part`, bytes);
    await renameWithRetries(`${path}.part`, path);
  }
}

/** From either kind of system, and with nothing that could lead out of the checkout. */
function plainSegments(path: string): string[] {
  return path
    .replace(/^([A-Za-z]):/, "$1")
    .split(/[\\/]/)
    .map((segment) => (segment === ".." ? "_" : segment));
}

/** What killed workers have left. */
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
  // On Windows a Blender may still hold a file. The next worker to start clears it.
  await rm(folder, { recursive: true, force: true }).catch(() => {});
}
