import type { Diagnostic } from "./diagnostic.js";
import { ClipwrightError } from "./failure.js";

/** What a step of the pipeline returns: its result, and what it has to tell the user. */
export interface WithFindings<Value> {
  value: Value;
  findings: Diagnostic[];
}

/** If the work fails, the failure carries the findings that came before it, because they often explain it. */
export async function gatherFindings<Value>(
  work: (findings: Diagnostic[]) => Value | Promise<Value>,
): Promise<WithFindings<Value>> {
  const findings: Diagnostic[] = [];
  try {
    return { value: await work(findings), findings };
  } catch (thrown) {
    if (!(thrown instanceof ClipwrightError)) throw thrown;
    throw new ClipwrightError(thrown.fault, [...findings, ...thrown.diagnostics]);
  }
}
