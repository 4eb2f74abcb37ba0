/** What the commands that serve the preview share. */

import { colors } from "./colors.js";

export interface ServingFlags {
  host?: string;
  port?: number;
  open?: boolean;
}

export function addressText(url: string): string {
  return `${colors.bold("Preview")}  ${colors.cyan(url)}`;
}

/** A failure is ignored, because the user can still open the printed address. */
export async function openBrowser(url: string): Promise<void> {
  const { default: open } = await import("open");
  await open(url).catch(() => {});
}
