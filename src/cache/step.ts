/**
 * A step is a piece of work whose result is cached. Its key is a digest of its inputs. Its `make` function is handed
 * those inputs and nothing else that could change the result, so no input can be left out of the key.
 */

import type { Content, Entry } from "./store.js";

export interface Step<Meta> {
  /** What is made, as in "poses". */
  kind: string;
  /** The file or the clip that the step is for. This is only for `--explain`, and is not part of the key. */
  subject?: string;
  /** Everything that the result depends on, keyed by the label that `--explain` shows for each input. */
  inputs: Record<string, unknown>;
  /** The result is too big to keep in memory between builds. */
  bulky?: boolean;
  make(key: string): Promise<Content<Meta> | StoredEntry<Meta> | SharedResult<Meta>>;
}

/** A result that is already stored under its step's key in the shared cache, and wherever else it is to be kept. */
export type StoredEntry<Meta> = Entry<Meta> & { stored: true };

/** A result that another machine has put in the shared cache. It is downloaded only if its content is needed. */
export interface SharedResult<Meta> {
  digest: string;
  load(): Promise<Entry<Meta>>;
}

interface StepDefinition<Inputs, Meta, Tools> extends Pick<Step<Meta>, "kind" | "bulky"> {
  /** For each input, the words that `--explain` puts before "changed". Several inputs may share them. */
  labels: Record<keyof Inputs, string>;
  /** `tools` may decide where the work is done, but must never change the result. */
  make(inputs: Inputs, tools: Tools, key: string): ReturnType<Step<Meta>["make"]>;
}

/** Call this at the top level of a module, so that `make` has no variables to read except its arguments. */
export function defineStep<Inputs, Meta, Tools = void>(definition: StepDefinition<Inputs, Meta, Tools>) {
  const { kind, bulky, labels, make } = definition;
  const names = Object.keys(labels) as (keyof Inputs)[];
  return (subject: string | undefined, inputs: Inputs, tools: Tools): Step<Meta> => {
    const labelled: Record<string, unknown[]> = {};
    for (const name of names) labelled[labels[name]] = [...(labelled[labels[name]] ?? []), inputs[name]];
    return { kind, bulky, subject, inputs: labelled, make: (key) => make(inputs, tools, key) };
  };
}
