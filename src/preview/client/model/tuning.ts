/** Sends the designer's edits to the watch, one after another. */

import { batch, computed, effect, signal } from "@preact/signals";
import { type EditReply, type EditRequest, TUNING_PATH, type Tuning } from "../../../format/tuning.js";
import { characterId, characterStatus } from "./builds.js";
import { type Draft, drafts, dragged, shownDataHash } from "./drafts.js";
import { isLive } from "./live.js";
import { isConnected, status } from "./server.js";

/** A draft is not shown for ever if its build never loads, or another save's does instead. */
const LONGEST_LOAD_MS = 5000;

/** Another page could frame this one unseen, and have its visitor's drags land here. */
export const canEdit = computed(() => status.value?.editable === true && window.top === window);
export const wantsToEdit = signal(false);
/** Whether dragging a window's end retimes the clip. */
export const retimes = signal(false);

const described = signal<{ id: string; tuning: Tuning } | undefined>();
export const tuning = computed(() => (described.value?.id === characterId.value ? described.value?.tuning : undefined));
export const isEditing = computed(
  () => canEdit.value && wantsToEdit.value && isConnected.value && !isLive.value && tuning.value !== undefined,
);

/** How many edits have not been built yet. */
export const waiting = signal(0);
export const refusal = signal<string | undefined>();
export const question = signal<{ asks: string[]; answer(isConfirmed: boolean): void } | undefined>();

let queue = Promise.resolve();
/** Goes up when an edit is not made. The edits behind it were made on top of it, and are dropped too. */
let round = 0;

effect(() => {
  const id = characterId.value;
  if (!canEdit.value || !wantsToEdit.value || id === undefined || waiting.value > 0) return;
  if (characterStatus.value?.outcome === "building") return;
  const request = new AbortController();
  ask<Tuning>(`${TUNING_PATH}?${new URLSearchParams({ character: id })}`, { signal: request.signal }).then(
    (own) => {
      described.value = { id, tuning: own };
    },
    ({ message }: Error) => {
      if (!request.signal.aborted) refusal.value = message;
    },
  );
  return () => request.abort();
});

effect(() => {
  void [characterId.value, wantsToEdit.value];
  refusal.value = undefined;
});

export type Change = Pick<Draft, "edit" | "moved">;

/** Shows a change that is still being dragged. */
export function propose(change: Change | undefined): void {
  dragged.value = change && { ...change, character: characterId.peek() ?? "" };
}

export function commit(change: Change): void {
  const draft: Draft = { ...change, character: characterId.peek() ?? "" };
  const replace = (...by: Draft[]): void => {
    drafts.value = drafts.peek().flatMap((each) => (each.edit === draft.edit ? by : each));
  };
  batch(() => {
    dragged.value = undefined;
    drafts.value = [...drafts.peek(), draft];
    enqueue(draft.edit, () => replace({ ...draft, sentOver: shownDataHash.peek() }), replace);
  });
}

export function undo(): void {
  if (isEditing.peek()) enqueue({ kind: "undo" });
}

export function redo(): void {
  if (isEditing.peek()) enqueue({ kind: "redo" });
}

function enqueue(edit: EditRequest["edit"], onSend = (): void => {}, onDone = (): void => {}): void {
  const [character = "", own] = [characterId.peek(), round];
  refusal.value = undefined;
  waiting.value++;
  queue = queue.then(async () => {
    if (own === round) {
      onSend();
      const isMade = await send({ character, revision: described.peek()?.tuning.revision ?? "", edit });
      if (!isMade) round++;
    }
    batch(() => {
      onDone();
      waiting.value--;
    });
  });
}

async function send(request: EditRequest): Promise<boolean> {
  const reply = await ask<EditReply>(TUNING_PATH, { method: "POST", body: JSON.stringify(request) }).catch(
    ({ message }: Error): EditReply => ({ refuses: message }),
  );
  if ("asks" in reply) return (await confirmed(reply.asks)) && send({ ...request, isConfirmed: true });
  if ("refuses" in reply) {
    refusal.value = reply.refuses;
    return false;
  }
  described.value = { id: request.character, tuning: reply.tuning };
  if (reply.built !== undefined) await loaded(request.character, reply.built);
  return true;
}

async function confirmed(asks: string[]): Promise<boolean> {
  const isConfirmed = await new Promise<boolean>((answer) => {
    question.value = { asks, answer };
  });
  question.value = undefined;
  return isConfirmed;
}

async function loaded(id: string, hash: string): Promise<void> {
  let stop = (): void => {};
  await new Promise<void>((done) => {
    setTimeout(done, LONGEST_LOAD_MS);
    stop = effect(() => {
      if (shownDataHash.value === hash || characterId.value !== id) done();
    });
  });
  stop();
}

async function ask<Reply>(path: string, options: RequestInit): Promise<Reply> {
  const response = await fetch(path, options);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
