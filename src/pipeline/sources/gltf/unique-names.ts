/** The first of each name keeps it, and the others are numbered as Blender numbers them. */
export function uniqueNames(names: readonly string[]): string[] {
  const taken = new Set(names);
  const lastNumbers = new Map<string, number>();
  return names.map((name) => {
    let number = lastNumbers.get(name);
    let unique = name;
    if (number !== undefined) while (taken.has(unique)) unique = `${name}.${String(++number).padStart(3, "0")}`;
    lastNumbers.set(name, number ?? 0);
    taken.add(unique);
    return unique;
  });
}
