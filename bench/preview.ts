import { join } from "node:path";
import { CHROMIUM, launchChromium, onScreen } from "../test/support/browser.js";
import { readManifest } from "../test/support/cli.js";
import { blenderScript, percentile, printTable, seconds } from "./measure.js";
import { measureSaves } from "./saves.js";
import { CLIPS, FILE, generate } from "./speed.js";

const SAVES = 30;

// Reading a pixel waits for the picture, which the page has only asked for.
const TIME_EACH_BUNDLE = `{
  const canvas = document.querySelector("canvas");
  const gl = canvas.getContext("webgl2");
  window.drawnAt = {};
  new MutationObserver(() => {
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    drawnAt[canvas.dataset.bundle] ??= Date.now();
  }).observe(canvas, { attributeFilter: ["data-bundle"] });
}`;

/** From a save in Blender to the new bundle's first picture in the preview, beside the stock exporter. */
export async function preview(folder: string, blender: string): Promise<void> {
  if (!CHROMIUM) return console.log("\nThe preview was skipped: chromium is not on PATH.");
  await generate(folder, blender, FILE, CLIPS);
  const stock = await seconds(() =>
    blenderScript(blender, "stock_export.py", [join(folder, "stock.glb")], join(folder, FILE)),
  );
  const browser = await launchChromium();
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  const newest = (): string => readManifest(join(folder, "out")).characters.human.bundle.sha256;
  const drawn: number[] = [];
  const saves = await measureSaves(folder, blender, FILE, Array(SAVES).fill("key"), {
    async open(url) {
      await page.goto(`${url}#frame=5`);
      await onScreen(page, { bundle: newest() });
      await page.evaluate(TIME_EACH_BUNDLE);
    },
    async see(savedAtMs) {
      await onScreen(page, { bundle: newest() });
      drawn.push(((await page.evaluate<number>(`drawnAt["${newest()}"]`)) - savedAtMs) / 1000);
    },
  }).finally(() => browser.close());
  const published = saves.map((save) => save.seconds);

  const row = (name: string, time: number): string[] => [name, `${time.toFixed(2)} s`, `${(stock / time).toFixed(0)}×`];
  printTable("From a save to the screen", [
    ["", "Time", "Against stock"],
    row("Stock exporter", stock),
    row("Published, median", percentile(published, 0.5)),
    row("Drawn, median", percentile(drawn, 0.5)),
    row("Drawn, 95th percentile", percentile(drawn, 0.95)),
  ]);
}
