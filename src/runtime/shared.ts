/**
 * Wraps `make`, so that it runs once for each key, and every caller shares the result. A crowd is fast only if what its
 * members have in common stays in the processor's cache.
 */
export function shared<Key extends object, Rest extends unknown[], Value extends object>(
  make: (key: Key, ...rest: Rest) => Value,
): (key: Key, ...rest: Rest) => Value {
  const values = new WeakMap<Key, Value>();
  return (key, ...rest) => {
    const value = values.get(key) ?? make(key, ...rest);
    values.set(key, value);
    return value;
  };
}
