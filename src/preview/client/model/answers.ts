/** Asks the watch about the shown clips, and asks again after each build. */

import { batch, computed, effect, signal } from "@preact/signals";
import { type Glb, readGlb } from "../../../format/glb.js";
import type { NoComparison } from "../../../format/preview-comparisons.js";
import { build, bundleHash } from "./builds.js";
import { status } from "./server.js";
import { moments } from "./showing.js";

export interface ClipQuestion {
  clip: string;
  frame?: number;
}

export interface Answer<Json> {
  json: Json;
  /** It is dropped when newer answers need the memory. */
  binary?: Uint8Array;
}

interface Kept<Json> extends Answer<Json | NoComparison> {
  round: typeof round.value;
  clip: string;
}

interface Asking<Json> {
  path: string;
  /** What to ask next, if anything. `known` gives a clip's answers since the last build, or else why it has none. */
  next(known: (clip: string) => Answer<Json>[] | NoComparison): ClipQuestion | undefined;
  /** Tells apart the answers about one clip. */
  partOf?(json: Json): number;
}

const MOST_BYTES = 128_000_000;

export const shownBundle = computed(() => build.value && bundleHash(build.value));
export const shownClips = computed(() => [...new Set(moments.value.flatMap(({ clip }) => clip ?? []))]);

const shownId = computed(() => build.value?.character.id);
/** A new object after any build, since a save can change what Blender shows and leave the bundle as it was. */
const round = computed(() => ({ character: shownId.value ?? "", bundle: shownBundle.value, status: status.value }));

/** Only one question is out at a time, so the watch does no work for clips that the viewer has passed over. */
export class Answers<Json extends object> {
  readonly #kept = signal<Kept<Json>[]>([]);

  constructor(private readonly asking: Asking<Json>) {
    const isAsking = signal(false);
    effect(() => {
      if (isAsking.value) return;
      const now = round.value;
      const question = asking.next((clip) => this.#find(clip, (other) => other === now));
      if (!question) return;
      isAsking.value = true;
      void ask<Json>(asking.path, now.character, question).then((answer) =>
        batch(() => {
          this.#keep({ ...answer, round: now, clip: question.clip });
          isAsking.value = false;
        }),
      );
    });
  }

  /** An earlier answer about the same bundle stands until the next one arrives, so that the view does not flicker. */
  about(clip: string): Answer<Json>[] | NoComparison {
    const { character, bundle } = round.value;
    return this.#find(clip, (other) => other.character === character && other.bundle === bundle);
  }

  #find(clip: string, counts: (other: Kept<Json>["round"]) => boolean): Answer<Json>[] | NoComparison {
    const found = this.#kept.value.filter((each) => each.clip === clip && counts(each.round));
    return found.map(({ json }) => json).find(isRefusal) ?? (found as Answer<Json>[]);
  }

  #keep(answer: Kept<Json>): void {
    const partOf = ({ json }: Kept<Json>) => (isRefusal(json) ? undefined : this.asking.partOf?.(json));
    const stays = (other: Kept<Json>): boolean =>
      other.clip === answer.clip
        ? other.round === answer.round && partOf(other) !== partOf(answer)
        : shownClips.value.includes(other.clip);
    let bytes = 0;
    const others = this.#kept.value.filter(stays).map((other) => {
      bytes += other.binary?.length ?? 0;
      return bytes > MOST_BYTES ? { ...other, binary: undefined } : other;
    });
    this.#kept.value = [answer, ...others];
  }
}

/** What to say while an answer is awaited. The watch answers only between builds. */
export function waitingText(work: string): string {
  const isBuilding = Object.values(status.value?.characters ?? {}).some(({ outcome }) => outcome === "building");
  return isBuilding ? "Waiting for a build to end…" : `${work}…`;
}

export function isRefusal(answer: object): answer is NoComparison {
  return "reason" in answer;
}

async function ask<Json>(
  path: string,
  character: string,
  { clip, frame }: ClipQuestion,
): Promise<Glb<Json | NoComparison>> {
  const refusal = (reason: string) => ({ json: { reason }, binary: new Uint8Array() });
  try {
    const response = await fetch(
      `${path}?${new URLSearchParams({ character, clip, ...(frame && { frame: `${frame}` }) })}`,
    );
    if (response.ok) return readGlb(new Uint8Array(await response.arrayBuffer()));
    return refusal(response.status === 404 ? 'This needs a watch. Run "clipwright watch".' : await response.text());
  } catch {
    return refusal("The watch does not answer.");
  }
}
