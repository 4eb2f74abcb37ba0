import { type Browser, chromium, type Page } from "playwright-core";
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
