import { type FileEntry, FORMAT_VERSION, MANIFEST_NAME } from "../format/manifest.js";
import { RuntimeError } from "./errors.js";
import { sha256 } from "./sha256.js";

/** Reads a file by its path relative to the manifest, which itself is `manifest.json`. */
export type Reader = (path: string) => Promise<Uint8Array | ArrayBuffer> | Uint8Array | ArrayBuffer;

/** The files beside one manifest. */
export class Source {
  /** The manifest's. Absent with a reader. */
  readonly url?: string | URL;
  readonly #read: Reader;

  constructor(from: string | URL | Reader) {
    this.#read = typeof from === "function" ? from : fetcher(from);
    if (typeof from !== "function") this.url = from;
  }

  async bytes(path: string): Promise<Uint8Array> {
    try {
      const bytes = await this.#read(path);
      return ArrayBuffer.isView(bytes) ? bytes : new Uint8Array(bytes);
    } catch (cause) {
      throw new RuntimeError(
        "unreadable",
        `Could not read ${path}: ${cause instanceof Error ? cause.message : cause}`,
        { cause },
      );
    }
  }

  async checked({ path, sha256: expected }: FileEntry): Promise<Uint8Array> {
    const bytes = await this.bytes(path);
    if ((await sha256(bytes)) === expected) return bytes;
    throw new RuntimeError(
      "hash",
      `${path} is not the file that the manifest lists. It is damaged, cached from an older build, or being published.`,
    );
  }
}

export function parseVersioned<Json>(bytes: Uint8Array, path: string): Json {
  let json: { formatVersion?: unknown } | null;
  try {
    json = JSON.parse(new TextDecoder().decode(bytes));
  } catch (cause) {
    throw new RuntimeError("format", `${path} is not JSON. If it is a web page, the server did not find the file.`, {
      cause,
    });
  }
  const version = json?.formatVersion;
  if (version === FORMAT_VERSION) return json as Json;
  const problem =
    typeof version === "number"
      ? `is in format ${version}, and this runtime reads ${FORMAT_VERSION}. Update clipwright`
      : "was not written by Clipwright";
  throw new RuntimeError("format", `${path} ${problem}.`);
}

export function absoluteUrl(url: string | URL): URL {
  return new URL(url, (globalThis as { location?: { href: string } }).location?.href);
}

function fetcher(url: string | URL): Reader {
  return async (path) => {
    const manifest = absoluteUrl(url);
    const target =
      path === MANIFEST_NAME ? manifest : new URL(path.split("/").map(encodeURIComponent).join("/"), manifest);
    // With stable names, a cached file may be an older build's. This asks the server whether it is.
    const response = await fetch(target, { cache: "no-cache" } as RequestInit);
    if (!response.ok) throw new Error(`${target} gave ${response.status} ${response.statusText}`);
    return response.arrayBuffer();
  };
}
