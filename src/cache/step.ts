/**
 * A step is a piece of work whose result is cached. Its key is a digest of its inputs, and its work is a function that is
 * handed those inputs and nothing else that could change the result. So no input can be left out of the key.
 */

import type { Content, Entry } from "./store.js";

export interface Step<Meta> {
  /** What is made, as in "poses". */
  kind: string;
  /** The file or the clip that it is made for. This is only for `--explain`, and is not part of the key. */
  subject?: string;
  /** All that the result depends on, under the words that `--explain` uses for each. */
  inputs: Record<string, unknown>;
  /** The result is too big to keep in memory between builds. */
  bulky?: boolean;
  make(key: string): Promise<Content<Meta> | StoredEntry<Meta>>;
}

/** A result that is already under its step's key, in the local cache and the shared one. */
export type StoredEntry<Meta> = Entry<Meta> & { stored: true };

interface StepDefinition<Inputs, Meta, Tools> extends Pick<Step<Meta>, "kind" | "bulky"> {
  /** For each input, the words that `--explain` puts before "changed". Several inputs may share them. */
  labels: Record<keyof Inputs, string>;
  /** `tools` decide where the work is done, and never what comes of it. */
  make(inputs: Inputs, tools: Tools, key: string): ReturnType<Step<Meta>["make"]>;
}

/** Call it at the top of a module, so that `make` has no variables to read beside its arguments. */
export function defineStep<Inputs, Meta, Tools = void>(definition: StepDefinition<Inputs, Meta, Tools>) {
  const { kind, bulky, labels, make } = definition;
  const names = Object.keys(labels) as (keyof Inputs)[];
  return (subject: string | undefined, inputs: Inputs, tools: Tools): Step<Meta> => {
    const labelled: Record<string, unknown[]> = {};
    for (const name of names) labelled[labels[name]] = [...(labelled[labels[name]] ?? []), inputs[name]];
    return { kind, bulky, subject, inputs: labelled, make: (key) => make(inputs, tools, key) };
  };
}
