/** Wraps `make`, so that it runs once for each key, and all later calls share the result. `more` is not in the key. */
export function shared<Key extends object, Value extends object>(make: (key: Key) => Value): (key: Key) => Value;
export function shared<Key extends object, More, Value extends object>(
  make: (key: Key, more: More) => Value,
): (key: Key, more: More) => Value;
export function shared(make: (key: object, more?: unknown) => object): (key: object, more?: unknown) => object {
  const values = new WeakMap<object, object>();
  return (key, more) => {
    let value = values.get(key);
    if (value === undefined) {
      value = make(key, more);
      values.set(key, value);
    }
    return value;
  };
}
