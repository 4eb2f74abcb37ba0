import { distance } from "fastest-levenshtein";

// This many comparisons of names take about a tenth of a second.
const MOST_COMPARISONS = 200_000;

/** Compares by code unit, because `localeCompare` would make the output depend on the machine. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/**
 * Gives text such as "1,200 clips". It avoids `toLocaleString`, whose first call takes longer than a build with nothing
 * to do.
 */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${numberText(amount)} ${amount === 1 ? noun : plural}`;
}

export function numberText(amount: number): string {
  return String(amount).replace(/\B(?=(\d{3})+$)/g, ",");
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

/** The candidate that `word` is most likely a typing mistake for, if any candidate is close. */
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

/** Returns "Did you mean …?", or a list of the choices if none is close. */
export function suggest(word: string, candidates: Iterable<string>): string {
  const all = [...candidates];
  const typed = word.toLowerCase();
  const overlaps = (name: string): boolean => name.startsWith(typed) || typed.startsWith(name);
  const near = nearest(word, all) ?? all.find((name) => overlaps(name.toLowerCase()));
  if (near !== undefined) return `Did you mean "${near}"?`;
  return all.length > 0 ? `Use one of ${list(quoted(all), 20, "or")}.` : "Remove it.";
}

/**
 * Like `suggest`, but for many words. With thousands of wrong names and candidates, the later words get a general hint,
 * to save time.
 */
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
  // Two swapped letters count as one mistake, though they take two edits.
  const swapped = edits === 2 && [...typed].sort().join("") === [...candidate].sort().join("");
  return swapped ? 0.9 : edits;
}
