export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Names are not paths, so the only special character is `*`, which stands for any text. */
function capturesOf(name: string, pattern: string): string[] | undefined {
  if (!pattern.includes("*")) return name === pattern ? [] : undefined;
  const parts = pattern.split("*");
  // Compiling a pattern costs far more than this quick test, which rules out most names in a long list.
  if (!parts.every((part) => name.includes(part))) return undefined;
  return new RegExp(`^${parts.map(escapeRegExp).join("(.*)")}$`, "su").exec(name)?.slice(1);
}

export function matchesAny(name: string, patterns: readonly string[]): boolean {
  return patterns.some((pattern) => capturesOf(name, pattern) !== undefined);
}

/** Applies the first rule that matches. Each `*` in the new name takes what its `*` in the pattern matched. */
export function applyRename(name: string, rules: Readonly<Record<string, string>>): string | undefined {
  if (Object.hasOwn(rules, name)) return rules[name];
  for (const [pattern, replacement] of Object.entries(rules)) {
    const captures = capturesOf(name, pattern);
    if (captures) return replacement.replace(/\*/g, () => captures.shift() ?? "") || name;
  }
  return undefined;
}
