import type { RefObject } from "preact";
import { useEffect, useRef } from "preact/hooks";

const MARGIN_ROWS = 2;

/** Scrolls a list to its current row whenever that row or the number of rows changes. */
export function useCurrentInView(current: string | undefined, rows?: number): RefObject<HTMLDivElement | null> {
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const row = list.current?.querySelector("[aria-current=true]")?.getBoundingClientRect();
    if (!list.current || !row) return;
    // `scrollIntoView` would scroll the page too, which on a phone takes the view off the screen.
    const { top, bottom, height } = list.current.getBoundingClientRect();
    const margin = Math.min(MARGIN_ROWS * row.height, (height - row.height) / 2);
    list.current.scrollTop += Math.min(0, row.top - margin - top) + Math.max(0, row.bottom + margin - bottom);
  }, [current, rows]);
  return list;
}
