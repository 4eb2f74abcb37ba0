import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { extname } from "node:path";
import { json } from "node:stream/consumers";
import { type Change, FEED_PATH, OUT_PATH, type PreviewStatus, STATUS_PATH } from "../../format/preview-status.js";
import { type EditReply, TUNING_PATH } from "../../format/tuning.js";
import { isAllowedOrigin, isLoopback, isOwnHost, mayWrite } from "./access.js";
import { listen } from "./listen.js";
import { PAGE_NAME, pageFiles, publishedFile } from "./site.js";

/** What the server serves. Each function is called at every request, because a watch's config can change. */
export interface Served {
  /** Undefined until a config has loaded. */
  outDir(): string | undefined;
  origins(): readonly string[];
  status(): PreviewStatus | Promise<PreviewStatus>;
  /** What the page may ask a watch, by its path. */
  questions?: ReadonlyMap<string, Question>;
  /** Absent if no watch would build an edit. */
  edit?(request: unknown): Promise<EditReply>;
}

/** Answers with bytes, or with what becomes JSON. If it throws, the page is given the message. */
export type Question = (query: URLSearchParams) => Promise<Uint8Array | object>;

export interface PreviewServer {
  url: string;
  announce(change: Change): void;
  close(): Promise<void>;
}

const DEFAULT_HOST = "127.0.0.1";
const DEFAULT_PORT = 5270;
// Node's fetch gives up on a stream that is silent for five minutes, and proxies sooner.
const KEEP_ALIVE_MS = 30_000;
const LARGEST_EDIT_BYTES = 65_536;

const CONTENT_TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".md": "text/plain; charset=utf-8",
  ".json": "application/json",
  ".glb": "model/gltf-binary",
};

const COMMON_HEADERS = {
  "cache-control": "no-store",
  "x-content-type-options": "nosniff",
  "cross-origin-resource-policy": "same-origin",
  vary: "origin",
};

export async function servePreview(
  served: Served,
  { host = DEFAULT_HOST, port = DEFAULT_PORT }: { host?: string; port?: number },
): Promise<PreviewServer> {
  const listeners = new Set<ServerResponse>();
  const page = pageFiles();

  const answer = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const { host: asked = "", origin } = request.headers;
    for (const [name, value] of Object.entries(COMMON_HEADERS)) response.setHeader(name, value);
    if (!isOwnHost(asked, host)) return refuse(response, 403, "This server does not answer to that host name.");
    if (!isAllowedOrigin(origin, asked, served.origins()))
      return refuse(response, 403, "That origin is not in preview.origins in the config.");
    if (origin) response.setHeader("access-control-allow-origin", origin);
    const path = pathOf(request) || PAGE_NAME;
    if (request.method === "POST" && path === TUNING_PATH && served.edit) {
      if (!mayWrite(origin, asked, host)) return refuse(response, 403, "Only the page of a local watch can edit.");
      if (!(Number(request.headers["content-length"]) <= LARGEST_EDIT_BYTES))
        return refuse(response, 413, "An edit must say its length, which is 64 kB at most.");
      return send(response, path, JSON.stringify(await served.edit(await json(request).catch(() => undefined))));
    }
    if (request.method !== "GET" && request.method !== "HEAD") return refuse(response, 405, "Files can only be read.");

    if (path === FEED_PATH && request.method === "GET") {
      listeners.add(response.on("close", () => listeners.delete(response)));
      response.writeHead(200, { "content-type": "text/event-stream" }).write(messageOf({ event: "connected" }));
      return;
    }
    if (path === STATUS_PATH) {
      const editable = (served.edit && isLoopback(host)) || undefined;
      return send(response, path, JSON.stringify({ ...(await served.status()), editable }));
    }
    const question = served.questions?.get(path);
    if (question) {
      const reply = await question(new URL(request.url ?? "", `http://${asked}`).searchParams);
      return send(response, path, reply instanceof Uint8Array ? reply : JSON.stringify(reply));
    }
    const out = served.outDir();
    const file =
      out && path.startsWith(OUT_PATH) ? await publishedFile(out, path.slice(OUT_PATH.length)) : page.get(path);
    const bytes = file && (await readFile(file).catch(() => undefined));
    return bytes ? send(response, path, bytes) : refuse(response, 404, "There is no such file.");
  };

  const server = createServer((request, response) => {
    answer(request, response).catch((thrown: Error) => refuse(response, 500, thrown.message));
  });
  const url = await listen(server, host, port);
  const tellAll = (text: string): void => {
    for (const listener of listeners) listener.write(text);
  };
  const keepAlive = setInterval(() => tellAll(":\n\n"), KEEP_ALIVE_MS);
  return {
    url,
    announce: (change) => tellAll(messageOf(change)),
    close() {
      clearInterval(keepAlive);
      return new Promise((closed) => server.close(() => closed()).closeAllConnections());
    },
  };
}

/** The request's path, without its first slash. A badly encoded path is left as it is, and matches no file. */
function pathOf({ url = "/" }: IncomingMessage): string {
  const path = url.slice(1).replace(/\?.*/, "");
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

function messageOf(change: Change): string {
  return `data: ${JSON.stringify(change)}\n\n`;
}

function send(response: ServerResponse, path: string, body: string | Uint8Array): void {
  response.writeHead(200, { "content-type": CONTENT_TYPES[extname(path)] ?? "application/octet-stream" }).end(body);
}

function refuse(response: ServerResponse, status: number, reason: string): void {
  response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(`${reason}\n`);
}
