import { printable } from "../diagnostics/display.js";
import { colors } from "./colors.js";

const BAR_WIDTH = 24;
const REDRAW_MS = 50;

/** Prints lines, and on a terminal keeps a progress bar for each character below them. */
export interface Screen {
  print(text: string): void;
  /** Passing undefined removes the character's bar. */
  progress(character: string, share: { done: number; total: number } | undefined): void;
}

export async function openScreen(): Promise<Screen> {
  const write = (text: string): void => void process.stdout.write(`${text}\n`);
  if (!process.stdout.isTTY || process.env.CI) return { print: write, progress: () => {} };

  const live = (await import("log-update")).createLogUpdate(process.stdout, { showCursor: true });
  const bars = new Map<string, string>();
  let drawnAt = 0;
  const draw = (): void => {
    drawnAt = performance.now();
    if (bars.size > 0) live([...bars.values()].join("\n"));
    else live.clear();
  };
  return {
    print(text) {
      live.clear();
      write(text);
      draw();
    },
    progress(character, share) {
      const isNew = !bars.has(character);
      if (share) bars.set(character, barText(character, share.done, share.total));
      else bars.delete(character);
      if (isNew || !share || performance.now() - drawnAt > REDRAW_MS) draw();
    },
  };
}

function barText(character: string, done: number, total: number): string {
  const filled = total > 0 ? Math.round((done / total) * BAR_WIDTH) : 0;
  const bar = colors.cyan("━".repeat(filled)) + colors.dim("─".repeat(BAR_WIDTH - filled));
  return `${bar}  ${printable(character)}  ${colors.dim(total > 0 ? `${done} of ${total} clips` : "reading")}`;
}
