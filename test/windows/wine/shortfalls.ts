/** The part of Vitest's JSON report that is read. */
export interface Report {
  testResults: { name: string; assertionResults: { status: string }[] }[];
}

/** A sentence for each path under which fewer tests passed than must. A run that skips everything has no failures. */
export function shortfalls({ testResults }: Report, fewest: Record<string, number>): string[] {
  return Object.entries(fewest).flatMap(([path, count]) => {
    const tests = testResults.filter(({ name }) => name.includes(path)).flatMap((file) => file.assertionResults);
    const passed = tests.filter(({ status }) => status === "passed").length;
    return passed < count ? [`Only ${passed} tests passed in ${path}, and at least ${count} must.`] : [];
  });
}
