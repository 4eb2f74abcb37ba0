export type RuntimeErrorCode = "unreadable" | "format" | "hash" | "decoder" | "unknown-name" | "no-poses";

export class RuntimeError extends Error {
  override readonly name = "ClipwrightRuntimeError";
  readonly code: RuntimeErrorCode;

  /** @internal */
  constructor(code: RuntimeErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function noPoses(id: string): RuntimeError {
  return new RuntimeError("no-poses", `${id} was loaded with loadFrameData, which has no poses. Use load.`);
}

const MOST_NAMES = 12;

export function unknownName(owner: string, kind: string, name: string, known: Iterable<string>): RuntimeError {
  const all = [...known];
  const some =
    all.slice(0, MOST_NAMES).join(", ") + (all.length > MOST_NAMES ? ` and ${all.length - MOST_NAMES} more` : "");
  return new RuntimeError("unknown-name", `${owner} has no ${kind} "${name}". It has: ${some || "none"}.`);
}
