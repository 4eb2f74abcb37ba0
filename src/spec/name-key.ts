import type { Spec } from "./schema.js";
import { escapeRegExp } from "./wildcards.js";

/** A spec's synonyms are compiled once, and not for each of thousands of names. */
const respellers = new WeakMap<object, (key: string) => string>();

/** The key by which names are compared. It ignores case, spacing and punctuation, and treats synonyms as equal. */
export function nameKey(name: string, { synonyms }: Pick<Spec, "synonyms">): string {
  const key = plainLetters(name);
  if (!synonyms) return key || name;
  const respell = respellers.get(synonyms) ?? respeller(synonyms);
  respellers.set(synonyms, respell);
  return respell(key) || name;
}

function respeller(synonyms: Record<string, string>): (key: string) => string {
  const pairs = Object.entries(synonyms).map((pair) => pair.map(plainLetters));
  const spellings = new Map(pairs.flatMap(([from, to]) => [[to, to] as const, [from, to] as const]));
  spellings.delete("");
  if (spellings.size === 0) return (key) => key;
  const longestFirst = [...spellings.keys()].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map(escapeRegExp).join("|"), "g");
  return (key) => key.replace(pattern, (word) => spellings.get(word) ?? word);
}

function plainLetters(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}
