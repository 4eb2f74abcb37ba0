/** Drives a stock Firefox with a page that reports back, since Playwright works only with its own build of Firefox. */

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { json } from "node:stream/consumers";
import { execa } from "execa";
import { removeFolder, temporaryFolder } from "./blender.js";
import { writeFiles } from "./cli.js";
import { tool } from "./machine.js";
import { serveOnLoopback } from "./serving.js";

// On Linux, Firefox has no WebGL without an X server, even when it is headless.
const NEEDS_DISPLAY = process.platform === "linux";
const XVFB = NEEDS_DISPLAY ? tool("Xvfb") : undefined;
export const FIREFOX = NEEDS_DISPLAY && !XVFB ? undefined : tool("firefox-esr");

const LONGEST_MS = 180_000;
const TYPES: Record<string, string> = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
const PREFERENCES = {
  // With these, a new profile's calls to Mozilla's services go nowhere.
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
  // A test machine draws in software, which Firefox otherwise refuses for WebGL.
  "webgl.force-enabled": true,
};

/** Opens `address` of a site in a frame, and gives what `script` returns. It is the body of `async (frame) => {}`. */
export async function seenInFirefox<Seen>(site: string, address: string, script: string): Promise<Seen> {
  const driver = `<!doctype html><iframe width="1100" height="640"></iframe><script type="module">
    const element = document.querySelector("iframe");
    await new Promise((onload) => Object.assign(element, { onload, src: ${JSON.stringify(`site/${address}`)} }));
    const seen = await (async (frame) => {${script}})(element.contentWindow).catch((thrown) => ({ thrown: String(thrown) }));
    fetch("seen", { method: "POST", body: JSON.stringify(seen) });
  </script>`;
  let report: (seen: unknown) => void;
  const reported = new Promise((resolve) => {
    report = resolve;
  });
  const server = await serveOnLoopback(async (request, response) => {
    const { url = "" } = request;
    if (url === "/seen") report(await json(request));
    const body = url === "/" ? driver : await readFile(join(site, url.replace("/site/", ""))).catch(() => undefined);
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(url)] ?? "text/html" }).end(body);
  });

  const profile = temporaryFolder();
  const lines = Object.entries(PREFERENCES).map(([name, value]) => `user_pref("${name}", ${value});`);
  writeFiles(profile, { "user.js": lines.join("\n") });
  const display = await startDisplay();
  const firefox = execa(FIREFOX ?? "", ["--headless", "--no-remote", "--profile", profile, `${server.origin}/`], {
    env: { HOME: profile, DISPLAY: display?.name, MOZ_CRASHREPORTER_DISABLE: "1" },
    timeout: LONGEST_MS,
    reject: false,
  });
  try {
    const ended = firefox.then(({ stderr }) => Promise.reject(new Error(`Firefox ended with no report.\n${stderr}`)));
    return (await Promise.race([reported, ended])) as Seen;
  } finally {
    firefox.kill();
    await firefox;
    await display?.stop();
    server.close();
    removeFolder(profile);
  }
}

async function startDisplay() {
  if (!XVFB) return undefined;
  const server = execa(XVFB, ["-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp"], { reject: false });
  const [number] = await once(server.stdout, "data", { signal: AbortSignal.timeout(LONGEST_MS) });
  return { name: `:${String(number).trim()}`, stop: () => (server.kill() ? server : undefined) };
}
