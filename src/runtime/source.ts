import { type FileEntry, MANIFEST_NAME } from "../format/manifest.js";
import { RuntimeError } from "./errors.js";
import { sha256 } from "./sha256.js";

/** Reads a file by its path relative to the manifest. The manifest's own path is `manifest.json`. */
export type Reader = (path: string) => Promise<Uint8Array | ArrayBuffer> | Uint8Array | ArrayBuffer;

const FROM_DISK = "To read files from a disk, give openLibrary a function that reads them.";

/** The files beside one manifest. */
export class Source {
  /** The manifest's URL. It is absent if the files come from a reader. */
  readonly url?: URL;
  readonly #read: Reader;

  constructor(from: string | URL | Reader) {
    if (typeof from === "function") {
      this.#read = from;
    } else {
      this.url = absoluteUrl(from);
      this.#read = (path) => fetchBytes(this.locate(path));
    }
  }

  /** A file's URL, or its path if the files come from a reader. */
  locate(path: string): string {
    const { url } = this;
    if (!url) return path;
    return (path === MANIFEST_NAME ? url : new URL(path.split("/").map(encodeURIComponent).join("/"), url)).href;
  }

  async bytes(path: string): Promise<Uint8Array> {
    try {
      const bytes = await this.#read(path);
      if (typeof bytes === "string") throw new TypeError("the reader gave text, and must give bytes");
      return ArrayBuffer.isView(bytes) ? bytes : new Uint8Array(bytes);
    } catch (cause) {
      const reason = cause instanceof Error ? cause.message : cause;
      throw new RuntimeError("unreadable", `Could not read ${this.locate(path)}: ${reason}`, { cause });
    }
  }

  async checked({ path, sha256: expected }: FileEntry): Promise<Uint8Array> {
    const bytes = await this.bytes(path);
    if ((await sha256(bytes)) === expected) return bytes;
    throw new RuntimeError(
      "hash",
      `${this.locate(path)} is not the file that the manifest lists. It is damaged, cached from an older build, or being published.`,
    );
  }
}

/** Resolves a URL against the page's address, if there is a page. */
export function absoluteUrl(url: string | URL): URL {
  try {
    return new URL(url, (globalThis as { location?: { href: string } }).location?.href);
  } catch (cause) {
    throw new RuntimeError("unreadable", `"${url}" is not a URL. ${FROM_DISK}`, { cause });
  }
}

async function fetchBytes(url: string): Promise<ArrayBuffer> {
  // Without hashed names, a cached file may be from an older build. "no-cache" makes the browser ask the server.
  const response = await fetch(url, { cache: "no-cache" } as RequestInit).catch((cause: unknown) => {
    // Node takes a Windows path for a URL whose scheme is the drive.
    const hint = /^(file|\w):/.test(url) ? FROM_DISK : "Is its server running, and does that allow this page's origin?";
    throw new Error(`there was no answer. ${hint}`, { cause });
  });
  if (!response.ok) throw new Error(`the server gave ${response.status} ${response.statusText}`);
  return response.arrayBuffer();
}
