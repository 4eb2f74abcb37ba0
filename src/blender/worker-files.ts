/**
 * Gets each job's document to one worker. If a save has changed only keys and the pose since the document that the
 * worker has open, the worker is handed those edits, and nothing is copied or opened.
 */

import { randomUUID } from "node:crypto";
import { unpackBlend } from "./blend-file/unpack-blend.js";
import { stampOf } from "./file-stamp.js";
import type { Delivery, Document, Revision, SourceCopy } from "./jobs.js";
import { readAgain } from "./last-read.js";
import type { Message } from "./message-reader.js";
import { SourceCopies } from "./source-copies.js";

/** The document that the worker was given last. */
interface Held {
  /** The digest that its jobs come with. */
  digest: string;
  /** The document with a digest of its own. If it comes again after another, its files may have changed meanwhile. */
  document: Document;
  /** The stamp that its own file had before it was first read. */
  stamp: string;
  /** Its own file as it was saved. This is absent if only the worker's copy has the content. */
  bytes?: Buffer;
  /** Absent until the worker has needed them. */
  copies?: SourceCopy[];
  /** The count of `SourceCopies.linkedChanges` that stands for its libraries. */
  linkedChanges?: number;
  /** The file was saved again while it was being read, so it is not known which save the worker has. */
  isMixed?: boolean;
}

export class WorkerFiles {
  readonly #copies: SourceCopies;
  #held?: Held;

  constructor(folder: string) {
    this.#copies = new SourceCopies(folder);
  }

  /** `send` sends the job with the given fields added, and returns the worker's answer. */
  async deliver(document: Document, send: (delivery: Delivery) => Promise<Message>): Promise<Message> {
    const earlier = this.#held;
    const held = earlier?.digest === document.digest ? earlier : heldOf(document);
    this.#held = held;
    const revision = earlier && held !== earlier ? await this.#revision(earlier, held) : null;
    if (revision || (held === earlier && !held.copies)) {
      const answer = await send({ document: held.document, copies: null, revision });
      if (!asksForCopies(answer)) return answer;
    }
    const copies = await this.#copies.of(held.document);
    if (copies !== held.copies && stampOf(document.path).stamp !== held.stamp) held.isMixed = true;
    held.copies = copies;
    held.linkedChanges ??= this.#copies.linkedChanges;
    return send({ document: held.document, copies, revision: null });
  }

  async #revision(earlier: Held, held: Held): Promise<Revision | null> {
    const { path } = held.document;
    if (earlier.isMixed || earlier.document.path !== path || ![earlier.document, held.document].every(canBeRevised))
      return null;
    if (!(await this.#copies.refreshLibraries()) || this.#copies.linkedChanges !== earlier.linkedChanges) return null;
    const before = earlier.bytes ?? (await this.#copies.readOwnFile());
    const after = await readAgain(path);
    if (!before || !after || stampOf(path).stamp !== held.stamp) return null;

    const { editsBetween } = await import("./blend-file/edits-between.js");
    const unpack = async () => [await unpackBlend(before), await unpackBlend(after, before)];
    const unpacked = await unpack().catch(() => undefined);
    const edits = unpacked && editsBetween(unpacked[0], unpacked[1]);
    held.bytes = after;
    if (!edits) return null;
    held.linkedChanges = earlier.linkedChanges;
    return { since: earlier.document.digest, ...edits };
  }
}

function heldOf(document: Document): Held {
  const { digest, path } = document;
  return { digest, document: { ...document, digest: randomUUID() }, stamp: stampOf(path).stamp };
}

/**
 * A script can read anything, and a file whose libraries have moved is evaluated as it was saved. Changes to linked
 * files, to a file of borrowed actions and to an imported file are not looked into.
 */
export function canBeRevised({ scripts, libraries, files, borrowFrom, importing }: Document): boolean {
  return !scripts && !importing && borrowFrom === null && Object.keys({ ...libraries, ...files }).length === 0;
}

/** No job on a file has null for its result, so a worker answers that if it cannot do without the copies. */
function asksForCopies({ json }: Message): boolean {
  return typeof json === "object" && json !== null && "result" in json && json.result === null;
}
