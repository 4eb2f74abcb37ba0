/** A name may be anything, even "constructor". */
export function ownValue<Value>(record: Record<string, Value> | undefined, key: string | undefined): Value | undefined {
  return record && key !== undefined && Object.hasOwn(record, key) ? record[key] : undefined;
}
