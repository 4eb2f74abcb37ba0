import { lstat, readFile, rm } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import { replaceFile } from "../../../cache/rename.js";
import { systemCode } from "../../../diagnostics/failure.js";
import { Refusal } from "./refusal.js";

/** Undefined stands for no file. */
type Bytes = Buffer | undefined;

const MOST_UNDOS = 100;
const OWNER_MAY_WRITE = 0o200;

export async function readIfThere(path: string): Promise<Bytes> {
  return readFile(path).catch((thrown) => (systemCode(thrown) === "ENOENT" ? undefined : Promise.reject(thrown)));
}

export function changedOnDisk(name: string): Refusal {
  return new Refusal(`${name} has changed on disk, and was left as it is. The page shows it now, so try again.`);
}

/** Writes one settings file, and keeps what it held before. It only ever replaces bytes that it has been shown. */
export class SettingsHistory {
  #versions: Bytes[] = [];
  #position = 0;

  /** `name` is the file's name in messages. */
  constructor(
    readonly path: string,
    private readonly name: string,
  ) {}

  /** Whether there is a version that many steps from the file's present bytes. An edit by anyone else ends the history. */
  canStep(present: Bytes, steps: number): boolean {
    const target = this.#position + steps;
    return target >= 0 && target < this.#versions.length && isDeepStrictEqual(this.#versions[this.#position], present);
  }

  async write(present: Bytes, bytes: Buffer): Promise<void> {
    const kept = this.canStep(present, 0) ? this.#versions.slice(0, this.#position + 1) : [present];
    await this.#replace(present, bytes);
    this.#versions = [...kept.slice(-MOST_UNDOS), bytes];
    this.#position = this.#versions.length - 1;
  }

  async step(present: Bytes, steps: 1 | -1): Promise<void> {
    if (!this.canStep(present, steps))
      throw new Refusal(`There is nothing to ${steps < 0 ? "undo" : "redo"} in ${this.name}.`);
    await this.#replace(present, this.#versions[this.#position + steps]);
    this.#position += steps;
  }

  async #replace(present: Bytes, bytes: Bytes): Promise<void> {
    const stats = await lstat(this.path).catch(() => undefined);
    if (stats?.isSymbolicLink())
      throw new Refusal(
        `${this.name} is a link to another file, which the preview does not change. Use extends instead.`,
      );
    // Perforce and Git LFS lock a file in this way, and a rename would replace it all the same.
    if (stats && (stats.mode & OWNER_MAY_WRITE) === 0)
      throw new Refusal(`${this.name} is read-only. Check it out, or allow writing to it.`);
    if (!isDeepStrictEqual(await readIfThere(this.path), present)) throw changedOnDisk(this.name);
    await (bytes ? replaceFile(this.path, bytes) : rm(this.path));
  }
}
