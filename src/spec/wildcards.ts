export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Names are not paths, so the only special character is `*`, which stands for any text. */
function toRegExp(pattern: string): RegExp {
  return new RegExp(`^${pattern.split("*").map(escapeRegExp).join("(.*)")}$`, "su");
}

export function matchesAny(name: string, patterns: readonly string[]): boolean {
  return patterns.some((pattern) => toRegExp(pattern).test(name));
}

/** Applies the first rule that matches. Each `*` in the new name takes what its `*` in the pattern matched. */
export function applyRename(name: string, rules: Readonly<Record<string, string>>): string | undefined {
  if (Object.hasOwn(rules, name)) return rules[name];
  for (const [pattern, replacement] of Object.entries(rules)) {
    const captures = toRegExp(pattern).exec(name)?.slice(1);
    if (captures) return replacement.replace(/\*/g, () => captures.shift() ?? "") || name;
  }
  return undefined;
}
