/** The child process that reads and writes a shared folder for `FolderRemote`. */

import { randomUUID } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { access, mkdir, open, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { inBatches } from "../concurrency/in-batches.js";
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

/** A task, or a reply to it, with the task's number. */
export type Numbered<Message> = [id: number, Message];

type Reply = (reply: FolderReply) => Promise<void>;

const CHUNK_BYTES = 256 * 1024;

async function read({ path, most, requiredFolder }: FolderTask & { kind: "read" }, reply: Reply): Promise<void> {
  const file = await open(path).catch((thrown) => {
    if (systemCode(thrown) !== "ENOENT") throw thrown;
  });
  if (!file) {
    if (requiredFolder) await access(requiredFolder);
    return reply({ kind: "absent" });
  }
  try {
    let left = most ?? (await file.stat()).size;
    while (left > 0) {
      const { buffer, bytesRead } = await file.read({ buffer: Buffer.allocUnsafe(Math.min(left, CHUNK_BYTES)) });
      if (bytesRead === 0) break;
      left -= bytesRead;
      const sent = reply({ kind: "read", chunk: buffer.subarray(0, bytesRead) });
      if (left > 0) await sent;
    }
    void reply({ kind: "done" });
  } finally {
    await file.close();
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

const send = inBatches<Numbered<FolderReply>>(
  (replies) => new Promise((sent) => process.send?.(replies, () => sent())),
);

process.on("message", (tasks: Numbered<FolderTask>[]) => {
  for (const [id, task] of tasks) {
    const reply: Reply = (message) => send([id, message]);
    const work = task.kind === "read" ? read(task, reply) : write(task, reply);
    work.catch((thrown) => reply({ kind: "failed", code: systemCode(thrown) ?? "an unknown error" }));
  }
});
// Ctrl+C reaches this process too, while its parent may still have entries to send.
process.on("SIGINT", () => {});
// An ordinary exit would wait for file calls that hang.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
