import type { Browser, ViewportSize } from "playwright-core";
import { afterAll, afterEach, expect } from "vitest";
import { removeFolder } from "./blender.js";
import { launchChromium } from "./browser.js";
import { type Serving, startServing } from "./serving.js";

/**
 * Gives a suite a watch of the project in `root`, and a page of Chromium. A test fails if it leaves any `troubles`,
 * such as an error in the page. The project is removed at the end.
 */
export function usePreview(root: string) {
  const troubles: string[] = [];
  let browser: Browser | undefined;
  let watch: Serving | undefined;
  afterEach(() => expect(troubles.splice(0)).toEqual([]));
  afterAll(async () => {
    await browser?.close();
    await watch?.stop();
    removeFolder(root);
  });

  async function start(viewport: ViewportSize) {
    watch = await startServing(root, ["watch"]);
    browser = await launchChromium();
    const page = await browser.newPage({ viewport });
    page.setDefaultTimeout(120_000);
    page.on("pageerror", ({ message }) => troubles.push(message));
    page.on("dialog", (dialog) => troubles.push(`a dialog: ${dialog.message()}`));
    return { watch, browser, page };
  }
  return { start, troubles };
}
