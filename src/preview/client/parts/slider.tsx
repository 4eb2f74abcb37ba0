import type { JSX } from "preact";
import { releaseFocus } from "./keys.js";

interface Props {
  label: string;
  min: number;
  max: number;
  step: number;
  value: number;
  onSet(value: number): void;
}

export function Slider({ label, onSet, ...range }: Props): JSX.Element {
  return (
    <input
      type="range"
      aria-label={label}
      title={label}
      {...range}
      onInput={({ currentTarget }) => onSet(currentTarget.valueAsNumber)}
      onPointerUp={releaseFocus}
    />
  );
}
