import { isDeepStrictEqual } from "node:util";
import { failure } from "../diagnostics/failure.js";
import type { Limits } from "./project-schema.js";
import { decodeAsSaved, encodingOf, parseYaml, type YamlFile } from "./read-yaml.js";
import { differences, type Path, spliceFor, valueAt, withValue } from "./yaml-edits.js";

/** A settings file that is being changed. All else in it stays, down to its encoding and the ends of its lines. */
export class SettingsDraft {
  /** What the file says now. */
  yaml: YamlFile;
  /** The settings that were aliases of changed ones, and are now written out as they were. */
  readonly unshared: Path[] = [];
  readonly #encoding: string;
  #text: string;

  /** `name` is the file's name in messages. */
  constructor(
    bytes: Buffer,
    private readonly name: string,
    private readonly limits: Limits,
  ) {
    this.#encoding = encodingOf(bytes);
    this.#text = decodeAsSaved(bytes, name);
    this.yaml = parseYaml(this.#text, name, limits);
  }

  get bytes(): Buffer {
    const bytes = Buffer.from(this.#text, this.#encoding === "utf-8" ? "utf8" : "utf16le");
    return this.#encoding === "utf-16be" ? bytes.swap16() : bytes;
  }

  /** Changes this setting and no other. An undefined value removes the key. */
  set(path: Path, value: unknown): void {
    const wanted = withValue(this.yaml.data, path, value);
    for (const [at, part] of differences(valueAt(this.yaml.data, path), value, path)) this.#splice(at, part);
    for (const [at, part] of differences(this.yaml.data, wanted)) {
      this.unshared.push(at);
      this.#splice(at, part);
    }
    if (isDeepStrictEqual(this.yaml.data, wanted)) return;
    const message = `${path.join(".")} is written in a way that cannot be changed from here.`;
    throw failure("usage", "bad-yaml", message, "Change it in a text editor.", { file: this.name });
  }

  #splice(path: Path, value: unknown): void {
    const { document, text: plain, data } = this.yaml;
    if (isDeepStrictEqual(valueAt(data, path), value)) return;
    const { start, end, text } = spliceFor(plain, document, data, path, value);
    const added = this.#text.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
    this.#text = this.#text.slice(0, this.#savedOffset(start)) + added + this.#text.slice(this.#savedOffset(end));
    this.yaml = parseYaml(this.#text, this.name, this.limits);
  }

  /** The parser's text has no byte order mark, and one character for each end of a line. */
  #savedOffset(offset: number): number {
    let saved = this.#text.startsWith("\ufeff") ? 1 : 0;
    for (let left = offset; left > 0; left--) saved += this.#text.startsWith("\r\n", saved) ? 2 : 1;
    return saved;
  }
}
