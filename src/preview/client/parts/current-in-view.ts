import type { RefObject } from "preact";
import { useEffect, useRef } from "preact/hooks";

/** Scrolls a list to its current row whenever that row changes. */
export function useCurrentInView(current: string | undefined): RefObject<HTMLDivElement | null> {
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    list.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }, [current]);
  return list;
}
