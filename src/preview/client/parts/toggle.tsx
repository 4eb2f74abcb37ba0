import type { Signal } from "@preact/signals";
import type { JSX } from "preact";
import { toggle } from "./keys.js";

interface Props {
  flag: Signal<boolean>;
  label: string;
  hint: string;
}

export function Toggle({ flag, label, hint }: Props): JSX.Element {
  return (
    <button type="button" title={hint} aria-pressed={flag.value} onClick={() => toggle(flag)}>
      {label}
    </button>
  );
}
