/** The child process that reads and writes a shared folder for `FolderRemote`. */

import { randomUUID } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { access, mkdir, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { systemCode } from "../diagnostics/failure.js";
import { renameWithRetries } from "./rename.js";

export type FolderTask =
  | { kind: "read"; path: string; most?: number; requiredFolder?: string }
  | { kind: "write"; path: string; from: string };

export type FolderReply =
  | { kind: "read"; chunk: Buffer }
  | { kind: "wrote"; bytes: number }
  | { kind: "done" | "absent" }
  | { kind: "failed"; code: string };

type Reply = (reply: FolderReply) => Promise<void>;

const CHUNK_BYTES = 256 * 1024;

async function read({ path, most, requiredFolder }: FolderTask & { kind: "read" }, reply: Reply): Promise<void> {
  try {
    const chunks = createReadStream(path, { end: most && most - 1, highWaterMark: most ?? CHUNK_BYTES });
    for await (const chunk of chunks) await reply({ kind: "read", chunk });
    await reply({ kind: "done" });
  } catch (thrown) {
    if (systemCode(thrown) !== "ENOENT") throw thrown;
    if (requiredFolder) await access(requiredFolder);
    await reply({ kind: "absent" });
  }
}

async function write({ path, from }: FolderTask & { kind: "write" }, reply: Reply): Promise<void> {
  const temporary = `${path}.${randomUUID()}`;
  async function* counted(): AsyncIterable<Buffer> {
    for await (const chunk of createReadStream(from, { highWaterMark: CHUNK_BYTES })) {
      yield chunk;
      await reply({ kind: "wrote", bytes: chunk.length });
    }
  }
  await mkdir(dirname(path), { recursive: true });
  try {
    await pipeline(counted, createWriteStream(temporary));
    await renameWithRetries(temporary, path);
  } catch (thrown) {
    await rm(temporary, { force: true });
    throw thrown;
  }
  await reply({ kind: "done" });
}

process.on("message", ({ id, task }: { id: number; task: FolderTask }) => {
  const reply: Reply = (message) => new Promise((sent) => process.send?.({ id, reply: message }, () => sent()));
  const work = task.kind === "read" ? read(task, reply) : write(task, reply);
  work.catch((thrown) => reply({ kind: "failed", code: systemCode(thrown) ?? "an unknown error" }));
});
// Ctrl+C reaches this process too, while its parent may still have entries to send.
process.on("SIGINT", () => {});
// An ordinary exit would wait for file calls that hang.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
