import type { JSX } from "preact";

interface Props {
  label: string;
  options: readonly string[];
  /** An index in `options`. */
  chosen: number;
  onChoose(index: number): void;
}

/** Options go by their places, so that no name of a user's can be mistaken for one of the page's, such as "none". */
export function Menu({ label, options, chosen, onChoose }: Props): JSX.Element {
  return (
    <label>
      {label}
      <select aria-label={label} value={chosen} onChange={({ currentTarget }) => onChoose(currentTarget.selectedIndex)}>
        {options.map((text, index) => (
          <option key={index} value={index}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}
