import type { Watcher } from "../../commands/watch/watch.js";
import type { Question } from "./server.js";

/** What the page can learn only from a character's sources. */
export function questionsFor(_watcher: () => Watcher): Map<string, Question> {
  return new Map();
}
