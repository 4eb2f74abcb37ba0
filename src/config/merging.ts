/** Helpers for laying one set of settings over another. */

export function withoutUndefined<Values extends object>(values: Values | undefined): Partial<Values> {
  return Object.fromEntries(Object.entries(values ?? {}).filter(([, value]) => value !== undefined)) as Partial<Values>;
}

export function joined(shared: string[] = [], own: string[] = []): string[] {
  return [...shared, ...own];
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}
