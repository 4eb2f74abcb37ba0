/**
 * Wrappers for step inputs that are too big to digest at each use, or are not plain data. A key holds only a digest.
 */

import { digestOf } from "./digest.js";

export class Digested<Value> {
  /** Pass `digest` only if JSON cannot describe the value, as with a function, or if the cache already has a digest. */
  constructor(
    readonly value: Value,
    readonly digest = digestOf(value),
  ) {}

  /** Wraps an object that is built from plain data alone. The digest is taken from that data. */
  static from<Inputs, Value>(inputs: Inputs, build: (inputs: Inputs) => Value): Digested<Value> {
    return new Digested(build(inputs), digestOf(inputs));
  }

  toJSON(): string {
    return this.digest;
  }
}

/**
 * A value that is made or loaded only if a step that needs it is not cached. A key holds the value's inputs instead.
 */
export class Lazy<Value> {
  constructor(
    readonly load: () => Promise<Value>,
    readonly toJSON: () => unknown,
    private readonly describeContent: () => Promise<unknown> = async () => toJSON(),
  ) {}

  /** The value is made again at each load, so that a large value does not stay in memory. */
  static from<Inputs, Value>(inputs: Inputs, make: (inputs: Inputs) => Promise<Value>): Lazy<Value> {
    return new Lazy(
      () => make(inputs),
      () => inputs,
    );
  }

  /** The same value, keyed on its content. If its inputs change but its content does not, later steps stay cached. */
  async byContent(): Promise<Lazy<Value>> {
    const content = await this.describeContent();
    return new Lazy(this.load, () => content);
  }

  /** Converts the value when it is first loaded, and keeps the converted value in memory. */
  map<Inputs, To>(inputs: Inputs, convert: (value: Value, inputs: Inputs) => To): Lazy<To> {
    const digest = digestOf(inputs);
    let converted: Promise<To> | undefined;
    const load = (): Promise<To> => {
      converted ??= this.load().then((value) => convert(value, inputs));
      return converted;
    };
    return new Lazy(
      load,
      () => [this, digest],
      async () => [await this.describeContent(), digest],
    );
  }
}
