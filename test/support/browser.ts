import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";
import { REPO } from "./blender.js";
import { tool } from "./machine.js";

export const CHROMIUM = tool("chromium");

export function launchChromium(): Promise<Browser> {
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
  return chromium.launch({ executablePath: CHROMIUM, args });
}

/** Waits until the preview's canvas shows this: `drawn` is the character, the state and the frame. */
export async function onScreen(page: Page, wanted: { drawn?: string; bundle?: string; scenery?: string }) {
  const attributes = Object.entries(wanted).map(([name, value]) => `[data-${name}=${JSON.stringify(value)}]`);
  await page.waitForSelector(`canvas${attributes.join("")}`, { timeout: 120_000 });
}

/** The box around the pixels of the preview's view that pass a test of `r`, `g` and `b`, in shares of the view. */
export async function pixelsWhere(page: Page, passes: string) {
  await page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
  const png = await page.screenshot({ clip: (await page.locator("canvas").boundingBox()) ?? undefined });
  return page.evaluate<{ pixels: number; left: number; right: number; top: number; bottom: number }>(`(async () => {
    const image = await createImageBitmap(await (await fetch("data:image/png;base64,${png.toString("base64")}")).blob());
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    const { data, width, height } = context.getImageData(0, 0, image.width, image.height);
    const seen = { pixels: 0, left: 1, right: 0, top: 1, bottom: 0 };
    for (let at = 0; at < width * height; at++) {
      const [r, g, b] = data.subarray(at * 4);
      if (!(${passes})) continue;
      seen.pixels++;
      seen.left = Math.min(seen.left, (at % width) / width);
      seen.right = Math.max(seen.right, (at % width) / width);
      seen.top = Math.min(seen.top, Math.floor(at / width) / height);
      seen.bottom = Math.floor(at / width) / height;
    }
    return seen;
  })()`);
}

const IMPORTS = {
  three: "/node_modules/three/build/three.module.js",
  "three/": "/node_modules/three/",
  "clipwright/runtime": "/dist/runtime/index.js",
  "clipwright/three": "/dist/three/index.js",
};

/** Runs a module in a page that has the project's `out` folder beside it, and gives what it puts in `window.seen`. */
export async function seenInChromium<Seen>(project: string, module: string): Promise<Seen> {
  const html = `<!doctype html>
    <script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>
    <script type="module">${module}</script>`;
  const server = createServer(async ({ url = "" }, response) => {
    const body =
      url === "/" ? html : await readFile(join(url.startsWith("/out/") ? project : REPO, url)).catch(() => undefined);
    response
      .writeHead(body ? 200 : 404, { "content-type": url.endsWith(".js") ? "text/javascript" : "text/html" })
      .end(body);
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    const failed = new Promise((_, reject) => page.on("pageerror", reject));
    await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
    await Promise.race([failed, page.waitForFunction("window.seen", undefined, { timeout: 120_000 })]);
    return await page.evaluate<Seen>("window.seen");
  } finally {
    await browser.close();
    server.close();
  }
}
