import { once } from "node:events";
import { createServer, get, type IncomingMessage, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { clipwright } from "./cli.js";
import { eventually } from "./watching.js";

/** Runs `watch` or `preview`, and waits for its address. */
export async function startServing(cwd: string, args: string[]) {
  const process = clipwright(cwd, args.includes("--port") ? args : [...args, "--port", "0"]);
  let output = "";
  process.all.on("data", (chunk) => {
    output += chunk;
  });
  const waitFor = (pattern: RegExp): Promise<string> =>
    eventually(() => {
      const found = pattern.exec(output);
      if (!found) throw new Error(`No ${pattern} in:\n${output}`);
      return found[0];
    });
  const stop = async () => {
    process.kill();
    return (await process).exitCode;
  };
  const url = await waitFor(/http:\/\/[\d.]+:\d+\//).catch(async (thrown) => {
    await stop();
    throw thrown;
  });
  return { url, waitFor, stop };
}

export type Serving = Awaited<ReturnType<typeof startServing>>;

/** The path and the headers go exactly as written, which fetch does not allow. */
export async function request(url: string, path: string, headers: Record<string, string> = {}) {
  const { hostname, port } = new URL(url);
  const [response]: IncomingMessage[] = await once(get({ hostname, port, path, headers, agent: false }), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

/** Different ports that were free a moment ago. */
export async function freePorts(count: number): Promise<number[]> {
  const holders = await Promise.all(Array.from({ length: count }, () => serveOnLoopback(() => {})));
  for (const { close } of holders) close();
  return holders.map(({ port }) => port);
}

export async function serveOnLoopback(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  return { port, origin: `http://127.0.0.1:${port}`, close: () => server.close().closeAllConnections() };
}
