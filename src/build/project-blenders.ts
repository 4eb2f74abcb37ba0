import { Blenders } from "../blender/blenders.js";
import type { Store } from "../cache/store.js";
import type { Project } from "../config/project.js";
import { greetingStore } from "./workshop.js";

export function projectBlenders({ blender: choice, jobs, scripts, addons, limits }: Project, store: Store): Blenders {
  const timeoutSeconds = limits.jobSeconds;
  return new Blenders({ choice, jobs, scripts, addons, timeoutSeconds, store: greetingStore(store, addons) });
}
