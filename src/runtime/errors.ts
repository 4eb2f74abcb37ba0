export type RuntimeErrorCode = "unreadable" | "format" | "hash" | "decoder" | "unknown-name" | "no-poses";

export class RuntimeError extends Error {
  // In a log, the class's own name would read as WebAssembly's RuntimeError.
  override readonly name = "ClipwrightRuntimeError";

  constructor(
    readonly code: RuntimeErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function noPoses(id: string): RuntimeError {
  return new RuntimeError("no-poses", `${id} was loaded with loadFrameData, which has no poses. Use load.`);
}

const MOST_NAMES = 12;

/** If there are many known names, the error lists those whose start is most like the wrong name. */
export function unknownName(owner: string, kind: string, name: string, known: Iterable<string>): RuntimeError {
  const all = [...known];
  if (all.length > MOST_NAMES) all.sort((a, b) => sharedStart(b, String(name)) - sharedStart(a, String(name)));
  const some =
    all.slice(0, MOST_NAMES).join(", ") + (all.length > MOST_NAMES ? ` and ${all.length - MOST_NAMES} more` : "");
  return new RuntimeError("unknown-name", `${owner} has no ${kind} "${name}". It has: ${some || "none"}.`);
}

function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length].toLowerCase() === b[length]?.toLowerCase()) length++;
  return length;
}
