import { distance } from "fastest-levenshtein";

// About a tenth of a second of comparing names.
const MOST_COMPARISONS = 200_000;

/** By code unit, because `localeCompare` would make the output depend on the machine. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Not by `toLocaleString`, whose first call costs more than a build with nothing to do. */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${String(amount).replace(/\B(?=(\d{3})+$)/g, ",")} ${amount === 1 ? noun : plural}`;
}

/** "a, b and c", cut short after `most` items. */
export function list(items: Iterable<string>, most = 6, conjunction = "and"): string {
  const all = [...items];
  const shown = all.length > most ? [...all.slice(0, most), `${all.length - most} more`] : all;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} ${conjunction} ${shown.at(-1)}` : shown.join("");
}

export function quoted(items: Iterable<string>): string[] {
  return [...items].map((item) => `"${item}"`);
}

export function millimetres(metres: number): string {
  const value = metres * 1000;
  return `${value.toFixed(value < 1 ? 2 : value < 10 ? 1 : 0)} mm`;
}

/** The candidate that `word` is most likely a slip for, if any is near. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const typed = word.toLowerCase();
  let best: string | undefined;
  let bestCost = Math.max(1, Math.floor(typed.length / 4)) + 0.5;
  for (const candidate of candidates) {
    const other = candidate.toLowerCase();
    if (Math.abs(other.length - typed.length) >= bestCost) continue;
    const cost = slipCost(typed, other);
    if (cost < bestCost) [best, bestCost] = [candidate, cost];
  }
  return best;
}

/** "Did you mean …?", or else what the choices are. */
export function suggest(word: string, candidates: Iterable<string>): string {
  const all = [...candidates];
  const typed = word.toLowerCase();
  const overlaps = (name: string): boolean => name.startsWith(typed) || typed.startsWith(name);
  const near = nearest(word, all) ?? all.find((name) => overlaps(name.toLowerCase()));
  if (near !== undefined) return `Did you mean "${near}"?`;
  return all.length > 0 ? `Use one of ${list(quoted(all), 20, "or")}.` : "Remove it.";
}

/** As `suggest`, for many words. Thousands of wrong names among thousands of right ones get a plainer hint in the end. */
export function suggester(candidates: Iterable<string>): (word: string) => string {
  const all = [...candidates];
  let comparisons = 0;
  return (word) => {
    if (comparisons > MOST_COMPARISONS) return "Correct the name, or remove it.";
    comparisons += all.length;
    return suggest(word, all);
  };
}

function slipCost(typed: string, candidate: string): number {
  const edits = distance(typed, candidate);
  // Two swapped letters are one slip, though they take two edits.
  const swapped = edits === 2 && [...typed].sort().join("") === [...candidate].sort().join("");
  return swapped ? 0.9 : edits;
}
