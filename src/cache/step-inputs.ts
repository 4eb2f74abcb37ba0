/** Inputs of a step that are too big to digest at each use, or that are not plain data. In a key, each is a digest. */

import { digestOf } from "./digest.js";

export class Digested<Value> {
  /** Give `digest` only for what JSON cannot describe, such as a function, or where the cache has worked it out. */
  constructor(
    readonly value: Value,
    readonly digest = digestOf(value),
  ) {}

  /** For an object that is built from plain data alone. */
  static from<Inputs, Value>(inputs: Inputs, build: (inputs: Inputs) => Value): Digested<Value> {
    return new Digested(build(inputs), digestOf(inputs));
  }

  toJSON(): string {
    return this.digest;
  }
}

/** A value that is made or loaded only if a step that needs it is not cached. In a key, what it is made from stands for it. */
export class Lazy<Value> {
  constructor(
    readonly load: () => Promise<Value>,
    readonly toJSON: () => unknown,
    private readonly describeContent: () => Promise<unknown> = async () => toJSON(),
  ) {}

  /** It is made again at each load, so that a large value is not held. */
  static from<Inputs, Value>(inputs: Inputs, make: (inputs: Inputs) => Promise<Value>): Lazy<Value> {
    return new Lazy(
      () => make(inputs),
      () => inputs,
    );
  }

  /** The same value, but keyed on what it holds. A change that leaves the value as it was then remakes nothing after it. */
  async byContent(): Promise<Lazy<Value>> {
    const content = await this.describeContent();
    return new Lazy(this.load, () => content);
  }

  /** The result is converted once, and then held. */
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
