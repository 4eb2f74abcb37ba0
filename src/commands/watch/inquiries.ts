import { setMaxListeners } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import pLimit from "p-limit";
import { InputChanged } from "../../blender/blenders.js";
import { suggest } from "../../diagnostics/wording.js";
import type { Publisher } from "../../output/publish/publisher.js";
import type { CompileRequest } from "../../pipeline/compile.js";
import type { BuildSession } from "../../session/build-session.js";
import type { WatchedCharacter } from "./watched-character.js";

/** A character whose last build was published. Questions get the same object until something is built again. */
export interface BuiltCharacter {
  request: CompileRequest;
  publisher: Publisher;
}

export type Inquiry<Answer> = (built: BuiltCharacter) => Promise<Answer>;

/** What a watch has, when it is building nothing. */
export interface IdleWatch {
  session: BuildSession;
  characters: ReadonlyMap<string, WatchedCharacter>;
}

// What a question has loaded is kept for the next, but only for as long as someone is likely to be looking.
const KEPT_MS = 30_000;
const SETTLE_MS = 100;

/** Answers questions about the sources, one at a time, and only while nothing is being built. */
export class Inquiries {
  readonly #inTurn = pLimit(1);
  #stopping = new AbortController();
  #kept?: BuiltCharacter;
  #forgetting?: NodeJS.Timeout;

  constructor(private readonly whenIdle: () => Promise<IdleWatch>) {}

  ask<Answer>(id: string, inquiry: Inquiry<Answer>): Promise<Answer> {
    return this.#inTurn(async () => {
      clearTimeout(this.#forgetting);
      for (;;) {
        const watch = await this.whenIdle();
        const { signal } = this.#stopping;
        try {
          const answer = await inquiry(await this.#open(watch, id, signal));
          this.#forgetting = setTimeout(() => this.stop(), KEPT_MS).unref();
          return answer;
        } catch (thrown) {
          const isInterrupted = signal.aborted || thrown instanceof InputChanged;
          this.stop();
          if (!isInterrupted) throw thrown;
          await delay(SETTLE_MS);
        }
      }
    });
  }

  /** Makes way for a build. A question that was being answered starts again afterwards. */
  stop(): void {
    this.#stopping.abort();
    this.#stopping = new AbortController();
    this.#kept = undefined;
  }

  async #open({ session, characters }: IdleWatch, id: string, signal: AbortSignal): Promise<BuiltCharacter> {
    const watched = characters.get(id);
    if (!watched) throw new Error(`There is no character "${id}". ${suggest(id, characters.keys())}`);
    if (!watched.published) throw new Error(`The last build of ${id} failed. Correct its errors first.`);
    if (this.#kept?.request.character.id === id) return this.#kept;
    const settings = await session.settingsOf(watched.character);
    signal.throwIfAborted();
    // Each waiting job listens to the signal.
    setMaxListeners(0, signal);
    this.#kept = { request: session.requestAside(watched.character, settings, signal), publisher: session.publisher };
    return this.#kept;
  }
}

export function clipNamed<Clip extends { name: string }>(clips: readonly Clip[], name: string, id: string): Clip {
  const clip = clips.find((each) => each.name === name);
  if (clip) return clip;
  const names = clips.map((each) => each.name);
  throw new Error(`${id} has no clip "${name}". ${names.length > 0 ? suggest(name, names) : "It has no clips."}`);
}
