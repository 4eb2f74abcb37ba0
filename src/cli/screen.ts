import { printable } from "../diagnostics/display.js";
import type { BuildEvent } from "../session/events.js";
import { colors } from "./colors.js";

const BAR_WIDTH = 24;
const REDRAW_MS = 50;

type Progress = Pick<Extract<BuildEvent, { event: "progress" }>, "done" | "total" | "step">;

/** Prints lines, and on a terminal keeps a progress bar for each character below them. */
export interface Screen {
  print(text: string): void;
  /** Passing undefined removes the character's bar. */
  progress(character: string, share: Progress | undefined): void;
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
      if (share) bars.set(character, barText(character, share));
      else bars.delete(character);
      if (isNew || !share || performance.now() - drawnAt > REDRAW_MS) draw();
    },
  };
}

export function barText(character: string, { done, total, step }: Progress): string {
  // A count of clips says little until there are several.
  const shown = step && total <= 1 ? step : { done, total };
  const filled = shown.total > 0 ? Math.round((shown.done / shown.total) * BAR_WIDTH) : 0;
  const bar = colors.cyan("━".repeat(filled)) + colors.dim("─".repeat(BAR_WIDTH - filled));
  const parts = [
    ...(total > 0 ? [`${done} of ${total} clips`] : []),
    ...(step ? [`${printable(step.name)}, ${Math.floor((100 * step.done) / step.total)}%`] : []),
  ];
  return `${bar}  ${printable(character)}  ${colors.dim(parts.join(", ") || "reading")}`;
}
