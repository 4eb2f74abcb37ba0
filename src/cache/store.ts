/**
 * The cache on disk. Its rules:
 *
 * - A key is a digest of all that the result depends on, so an entry is never out of date, only unused.
 * - An entry starts with the digest of its content, then a seal, which is a digest of that digest and the entry's key.
 *   An entry that does not match is a miss. With the seal, the first digest can be trusted without reading the content.
 * - An entry is written under a temporary name and then renamed, so processes can share the folder without a lock.
 * - Any entry may vanish at any time. The code that needs the entry then makes it again.
 */

import { randomUUID } from "node:crypto";
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  statSync,
  unlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { systemCode, writeFailure } from "../diagnostics/failure.js";
import { alignTo4 } from "../format/glb.js";
import { sha256 } from "./digest.js";
import { renameWithRetries } from "./rename.js";

export interface Content<Meta> {
  meta: Meta;
  payload?: Uint8Array;
}

export interface Entry<Meta> {
  meta: Meta;
  /** The payload's offset in its buffer is a multiple of 4. */
  payload: Uint8Array;
  digest: string;
}

const DIGEST_BYTES = 32;
export const CONTENT_START = 2 * DIGEST_BYTES;
const HEADER_BYTES = CONTENT_START + 4;
const SHARD_NAME = /^[0-9a-f]{2}$/;
const ENTRY_NAME = /^[0-9a-f]{64}(\.[0-9a-f-]{36})?$/;
// Trimming goes below the limit, so that it is not needed again at the next save.
const TRIM_TO = 0.9;
const TRIM_AFTER_SHARE = 0.05;

export class Store {
  /** The bytes written since the last `trim`. */
  bytesWritten = 0;

  constructor(readonly folder: string) {}

  get<Meta>(key: string): Entry<Meta> | "absent" | "damaged" {
    if (!this.#has(key)) return "absent";
    let bytes: Buffer;
    try {
      bytes = readFileSync(this.pathOf(key));
    } catch {
      return "absent";
    }
    const digest = verifiedDigest(bytes, key);
    if (!digest) return "damaged";
    this.#touch(key);
    return parse(bytes, digest);
  }

  /** The digest that an entry was written with, without reading its content. */
  peekDigest(key: string): string | undefined {
    if (!this.#has(key)) return undefined;
    const start = Buffer.alloc(CONTENT_START);
    try {
      const file = openSync(this.pathOf(key), "r");
      try {
        readSync(file, start);
      } finally {
        closeSync(file);
      }
    } catch {
      return undefined;
    }
    this.#touch(key);
    return sealedDigest(start, key);
  }

  async put<Meta>(key: string, { meta, payload = new Uint8Array() }: Content<Meta>): Promise<Entry<Meta>> {
    const json = Buffer.from(JSON.stringify(meta));
    const payloadStart = HEADER_BYTES + alignTo4(json.length);
    const bytes = Buffer.alloc(payloadStart + payload.length);
    bytes.writeUInt32LE(json.length, CONTENT_START);
    bytes.set(json, HEADER_BYTES);
    bytes.set(payload, payloadStart);
    const digest = sha256(bytes.subarray(CONTENT_START));
    bytes.write(digest + sha256(digest, key), "hex");
    await this.#write(key, bytes);
    // Read back from the bytes, so that a fresh result is exactly what a cached one would be.
    return parse(bytes, digest);
  }

  /** Keeps an entry from another cache, unless it is damaged. */
  async adopt<Meta>(key: string, bytes: Buffer): Promise<Entry<Meta> | undefined> {
    const digest = verifiedDigest(bytes, key);
    if (!digest) return undefined;
    await this.#write(key, bytes);
    return parse(bytes, digest);
  }

  async #write(key: string, bytes: Buffer): Promise<void> {
    const path = this.pathOf(key);
    const temporary = `${path}.${randomUUID()}`;
    try {
      this.#makeFolder(dirname(path));
      writeFileSync(temporary, bytes);
      await renameWithRetries(temporary, path).catch((thrown) => {
        // Another process may have cleared the cache, or be holding the same entry.
        if (existsSync(temporary) && !existsSync(path)) throw thrown;
      });
    } catch (thrown) {
      throw writeFailure(thrown, this.folder);
    } finally {
      if (existsSync(temporary)) removeFile(temporary);
    }
    this.bytesWritten += bytes.length;
  }

  usage(): { entries: number; bytes: number } {
    const files = this.#files();
    return { entries: files.length, bytes: files.reduce((sum, file) => sum + file.bytes, 0) };
  }

  /** For a long-running process. Trimming lists the whole cache, so this trims only after enough has been added. */
  trimIfGrown(limitBytes: number): void {
    if (this.bytesWritten > limitBytes * TRIM_AFTER_SHARE) this.trim(limitBytes);
  }

  /** Removes the least recently used entries. Nothing else in the folder is touched. */
  trim(limitBytes: number): void {
    this.bytesWritten = 0;
    const files = this.#files().sort((a, b) => a.usedMs - b.usedMs);
    let total = files.reduce((sum, file) => sum + file.bytes, 0);
    if (total <= limitBytes && limitBytes > 0) return;
    for (const { path, bytes } of files) {
      if (total <= limitBytes * TRIM_TO && limitBytes > 0) return;
      try {
        removeFile(path);
      } catch (thrown) {
        // On Windows another process may be reading the entry.
        if (limitBytes === 0) throw writeFailure(thrown, this.folder);
      }
      total -= bytes;
    }
  }

  pathOf(key: string): string {
    return join(this.folder, entryName(key));
  }

  /** A first build misses thousands of times, and asking costs far less than the error of a failed read. */
  #has(key: string): boolean {
    return existsSync(this.pathOf(key));
  }

  #makeFolder(shard: string): void {
    const created = mkdirSync(shard, { recursive: true });
    // Only the folders' names are compared, since on Windows `mkdirSync` may return the path with a prefix.
    if (created !== undefined && basename(created) !== basename(shard))
      writeFileSync(join(this.folder, ".gitignore"), "*\n");
  }

  #touch(key: string): void {
    try {
      const now = new Date();
      utimesSync(this.pathOf(key), now, now);
    } catch {
      // A read-only cache is still good for reading.
    }
  }

  #files(): { path: string; bytes: number; usedMs: number }[] {
    const within = (folder: string, pattern: RegExp): string[] =>
      statSync(folder, { throwIfNoEntry: false })?.isDirectory()
        ? readdirSync(folder)
            .filter((name) => pattern.test(name))
            .map((name) => join(folder, name))
        : [];
    return within(this.folder, SHARD_NAME)
      .flatMap((shard) => within(shard, ENTRY_NAME))
      .flatMap((path) => {
        const stat = statSync(path, { throwIfNoEntry: false });
        return stat ? [{ path, bytes: stat.size, usedMs: stat.mtimeMs }] : [];
      });
  }
}

/** Where an entry is within a cache, local or shared. */
export function entryName(key: string): string {
  return `${key.slice(0, 2)}/${key}`;
}

/** The digest that an entry starts with, if it was sealed for this key. */
export function sealedDigest(bytes: Buffer, key: string): string | undefined {
  const digest = bytes.toString("hex", 0, DIGEST_BYTES);
  return bytes.toString("hex", DIGEST_BYTES, CONTENT_START) === sha256(digest, key) ? digest : undefined;
}

function verifiedDigest(bytes: Buffer, key: string): string | undefined {
  const digest = sha256(bytes.subarray(CONTENT_START));
  return sealedDigest(bytes, key) === digest ? digest : undefined;
}

function parse<Meta>(bytes: Buffer, digest: string): Entry<Meta> {
  const jsonEnd = HEADER_BYTES + bytes.readUInt32LE(CONTENT_START);
  return {
    meta: JSON.parse(bytes.toString("utf8", HEADER_BYTES, jsonEnd)),
    payload: bytes.subarray(alignTo4(jsonEnd)),
    digest,
  };
}

/** A missing file is not an error, since another process may have removed it first. */
function removeFile(path: string): void {
  try {
    unlinkSync(path);
  } catch (thrown) {
    if (systemCode(thrown) !== "ENOENT") throw thrown;
  }
}
