/** Runs the Linux Blender for `blender-client.mjs`. They talk in lines of JSON, since pipes do not cross into Wine. */

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { MessageReader } from "../../../src/blender/message-reader.js";
import { type Drives, translated } from "./drives.js";

interface Start {
  token: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
}

/** The other variables describe Windows. */
const BLENDERS_VARIABLE = /^(BLENDER|CLIPWRIGHT|OPENBLAS|PYTHON)/;
const QUOTED_PATH = /"[a-z]:\\\\(?:[^"\\]|\\.)*"/gi;
const START_MARK = Buffer.from("\0clipwright\0");

/** Listens on loopback, and serves only those who have the token. */
export async function startBridge(blender: string, drives: Drives) {
  const token = randomUUID();
  const server = createServer({ noDelay: true }, (socket) => {
    serve(socket, (start) => (start.token === token ? startBlender(blender, start, drives) : undefined), drives)
      .catch((thrown) => thrown.code === "ECONNRESET" || console.error(thrown))
      .finally(() => socket.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { address: { port: (server.address() as AddressInfo).port, token }, close: () => void server.close() };
}

function startBlender(blender: string, { args, cwd, env }: Start, { toLinux }: Drives) {
  const inPython = (code: string) => code.replace(QUOTED_PATH, (quoted) => JSON.stringify(toLinux(JSON.parse(quoted))));
  const passed = Object.entries(env).filter(([name]) => BLENDERS_VARIABLE.test(name));
  return spawn(blender, args.map(toLinux).map(inPython), {
    cwd: toLinux(cwd),
    env: { ...process.env, ...Object.fromEntries(passed.map(([name, value]) => [name, toLinux(value)])) },
  });
}

async function serve(
  socket: Socket,
  start: (request: Start) => ChildProcessWithoutNullStreams | undefined,
  drives: Drives,
): Promise<void> {
  let child: ChildProcessWithoutNullStreams | undefined;
  // A client that was killed takes its Blender with it.
  socket.on("error", () => {}).on("close", () => child?.kill("SIGKILL"));
  for await (const text of createInterface({ input: socket })) {
    const message = JSON.parse(text);
    if (!child) {
      child = start(message);
      if (!child) return;
      relayOutput(child, socket, drives);
    } else if (message.end) child.stdin.end();
    else if (message.line === "cancel") child.stdin.write("cancel\n");
    else child.stdin.write(`${JSON.stringify(translated(JSON.parse(message.line), drives.toLinux))}\n`);
  }
}

function relayOutput(child: ChildProcessWithoutNullStreams, socket: Socket, { toWindows }: Drives): void {
  const send = (message: object) => socket.writable && socket.write(`${JSON.stringify(message)}\n`);
  const write = (stream: string, bytes: Buffer) => send({ stream, bytes: bytes.toString("base64") });
  // All that a plain script prints counts as the banner.
  const reader = new MessageReader((banner) => write("stdout", banner));
  let answers = 0;
  child.stdout.on("data", (chunk: Buffer) => {
    for (const { json, payload } of reader.push(chunk)) {
      if (answers++ === 0) write("stdout", START_MARK);
      write("stdout", framed(translated(json, toWindows), payload));
    }
  });
  child.stderr.on("data", (chunk: Buffer) => write("stderr", chunk));
  child.stdin.on("error", () => {});
  child.on("error", ({ message }) => write("stderr", Buffer.from(message)));
  child.on("close", (status) => send({ status: status ?? 1 }));
}

function framed(json: unknown, payload: Buffer): Buffer {
  const text = Buffer.from(JSON.stringify(json));
  const lengths = Buffer.alloc(8);
  lengths.writeUInt32LE(text.length, 0);
  lengths.writeUInt32LE(payload.length, 4);
  return Buffer.concat([lengths, text, payload]);
}
