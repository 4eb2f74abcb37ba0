import type { RefObject } from "preact";
import { useEffect, useRef } from "preact/hooks";

/** For a list: scrolls to its current row whenever that changes. */
export function useCurrentInView(current: string | undefined): RefObject<HTMLDivElement | null> {
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    list.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }, [current]);
  return list;
}
