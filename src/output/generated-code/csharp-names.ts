import { createHash } from "node:crypto";

// Latin, Greek, Cyrillic, kana, Han and Hangul letters that are older than C#, so that every compiler knows them.
const LETTERS = "A-Za-zÀ-ÖØ-öø-žΑ-ΡΣ-Ωά-ώЁА-яёぁ-んァ-ヺー一-龥가-힣";
const PLAIN = new RegExp(`^[${LETTERS}][${LETTERS}\\d_]*$`);
const PUNCTUATION = new RegExp(`[^${LETTERS}\\d]+`, "g");
const HASH_DIGITS = 8;
const ENDS_LIKE_A_HASH = new RegExp(`_[\\da-f]{${HASH_DIGITS},}$`);
// Compilers stop at 512 characters, and at 1,023 bytes for a type's full name.
const MOST_CHARACTERS = 100;
const INHERITED = ["Equals", "Finalize", "GetHashCode", "GetType", "MemberwiseClone", "ReferenceEquals", "ToString"];

/**
 * Gives each name a distinct identifier, as a member of a class in which the names in `taken` are already in use.
 * An identifier depends only on its own name, unless two names have the same words and the same short hash.
 */
export function identifiersOf(names: Iterable<string>, taken: readonly string[]): Map<string, string> {
  const isPlain = (name: string): boolean =>
    PLAIN.test(name) &&
    name.length <= MOST_CHARACTERS &&
    !ENDS_LIKE_A_HASH.test(name) &&
    !INHERITED.includes(name) &&
    !taken.includes(name);
  const short = new Map([...names].map((name) => [name, isPlain(name) ? verbatim(name) : hashed(name, HASH_DIGITS)]));
  const uses = new Map<string, number>();
  for (const identifier of short.values()) uses.set(identifier, (uses.get(identifier) ?? 0) + 1);
  return new Map(
    [...short].map(([name, identifier]) => [name, uses.get(identifier) === 1 ? identifier : hashed(name)]),
  );
}

/**
 * Puts @ before an identifier in lower case, since every C# keyword, present or future, is in lower case. The @ is not
 * part of the name, so other code needs it only if the name is a keyword.
 */
export function verbatim(identifier: string): string {
  return /^[a-z]+$/.test(identifier) ? `@${identifier}` : identifier;
}

/** A C# string literal in pure ASCII, since C# treats several characters outside ASCII as the end of a line. */
export function stringOf(text: string | null | undefined): string {
  if (text == null) return "null";
  return JSON.stringify(text).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function hashed(name: string, digits?: number): string {
  const words = name.replace(PUNCTUATION, " ").slice(0, MOST_CHARACTERS).trim().replaceAll(" ", "_");
  // UTF-8 would give every lone surrogate the same bytes.
  const hash = createHash("sha256").update(name, "utf16le").digest("hex").slice(0, digits);
  return `${/^\d/.test(words) ? "_" : ""}${words}_${hash}`;
}

export function block(head: string, lines: string[]): string[] {
  return [head, "{", ...indented(lines), "}"];
}

export function indented(lines: string[], levels = 1): string[] {
  return lines.map((line) => line && "    ".repeat(levels) + line);
}
