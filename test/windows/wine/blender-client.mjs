// Runs under Wine as blender.exe, and has bridge.ts run the Linux Blender in its place.
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { createInterface } from "node:readline";

const [program, ...args] = process.argv.slice(2);
const { port, token } = JSON.parse(readFileSync(`${program}.json`, "utf8"));
const socket = connect({ port, host: "127.0.0.1", noDelay: true });
const send = (message) => socket.write(`${JSON.stringify(message)}\n`);

send({ token, args, cwd: process.cwd(), env: process.env });
createInterface({ input: process.stdin })
  .on("line", (line) => send({ line }))
  .on("close", () => send({ end: true }));

for await (const line of createInterface({ input: socket })) {
  const { stream, bytes, status } = JSON.parse(line);
  if (!stream) process.exit(status);
  await new Promise((written) => process[stream].write(Buffer.from(bytes, "base64"), written));
}
process.exit(1);
