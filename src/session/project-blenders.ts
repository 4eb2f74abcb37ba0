import { Blenders } from "../blender/blenders.js";
import type { GreetingStore, Remembered } from "../blender/installations.js";
import { digestOf } from "../cache/digest.js";
import type { Store } from "../cache/store.js";
import type { Project } from "../config/project.js";

export function projectBlenders({ blender: choice, jobs, scripts, addons, limits }: Project, store?: Store): Blenders {
  const timeoutSeconds = limits.jobSeconds;
  return new Blenders({ choice, jobs, scripts, addons, timeoutSeconds, store: store && greetingStore(store, addons) });
}

function greetingStore(store: Store, addons: readonly string[]): GreetingStore {
  const keyOf = (executable: string): string => digestOf(["greeting", executable, addons]);
  return {
    async read(executable) {
      const entry = store.get<Remembered>(keyOf(executable));
      return typeof entry === "string" ? undefined : entry.meta;
    },
    async write(executable, meta) {
      await store.put(keyOf(executable), { meta });
    },
  };
}
