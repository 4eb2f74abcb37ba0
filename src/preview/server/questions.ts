import type { BuiltCharacter } from "../../commands/watch/inquiries.js";
import { skinErrors } from "../../commands/watch/skin-errors.js";
import { sourceMotion } from "../../commands/watch/source-motion.js";
import type { Watcher } from "../../commands/watch/watch.js";
import { type Glb, writeGlb } from "../../format/glb.js";
import { type NoComparison, SKIN_ERRORS_PATH, SOURCE_MOTION_PATH } from "../../format/preview-comparisons.js";
import type { Question } from "./server.js";

type AboutClip = (built: BuiltCharacter, clip: string) => Promise<Glb<object> | NoComparison>;

/** What the page can learn only from a character's sources. */
export function questionsFor(watcher: () => Watcher): Map<string, Question> {
  const ask = async (query: URLSearchParams, inquiry: AboutClip): Promise<Uint8Array> => {
    const [character, clip] = [query.get("character"), query.get("clip")];
    if (character === null || clip === null) throw new Error("The question must name a character and a clip.");
    const answer = await watcher().ask(character, (built) => inquiry(built, clip));
    const { json, binary } = "reason" in answer ? { json: answer, binary: new Uint8Array() } : answer;
    return writeGlb(JSON.stringify(json), [binary]);
  };
  return new Map<string, Question>([
    [SKIN_ERRORS_PATH, (query) => ask(query, (built, clip) => skinErrors(built, clip, Number(query.get("frame"))))],
    [SOURCE_MOTION_PATH, (query) => ask(query, sourceMotion)],
  ]);
}
