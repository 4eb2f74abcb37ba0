import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import {
  canEdit,
  isEditing,
  question,
  redo,
  refusal,
  retimes,
  tuning,
  undo,
  waiting,
  wantsToEdit,
} from "../model/tuning.js";
import { Toggle } from "./toggle.js";

/** It is there only on the page of a local watch. */
export function EditBar(): JSX.Element | null {
  useEffect(() => {
    document.addEventListener("keydown", onUndoKey);
    return () => document.removeEventListener("keydown", onUndoKey);
  }, []);
  if (!canEdit.value) return null;
  const own = isEditing.value ? tuning.value : undefined;
  return (
    <div class="edit-bar">
      <Toggle flag={wantsToEdit} label="Edit" hint="Drag frame data and hitboxes, and write them to character.yaml" />
      {own && (
        <>
          <Toggle
            flag={retimes}
            label="Retime"
            hint="Dragging a window's end plays its part of the clip faster or slower"
          />
          <div class="group">
            <button type="button" title="Ctrl Z" disabled={!own.canUndo} onClick={undo}>
              Undo
            </button>
            <button type="button" title="Ctrl Shift Z" disabled={!own.canRedo} onClick={redo}>
              Redo
            </button>
          </div>
          <output>{waiting.value > 0 ? "Building…" : `Edits are saved in ${own.file}.`}</output>
        </>
      )}
      {refusal.value !== undefined && <p role="alert">{refusal.value}</p>}
      {question.value && <Question {...question.value} />}
    </div>
  );
}

function Question({ asks, answer }: NonNullable<typeof question.value>): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      aria-labelledby="override"
      onKeyDown={(event) => event.stopPropagation()}
      onClose={({ currentTarget }) => answer(currentTarget.returnValue === "yes")}
    >
      <h2 id="override">Write this to {tuning.value?.file}?</h2>
      {asks.map((text) => (
        <p key={text}>{text}</p>
      ))}
      <form method="dialog">
        <button type="submit">Leave it</button>
        <button type="submit" value="yes">
          Write it
        </button>
      </form>
    </dialog>
  );
}

/** A text field has an undo of its own. */
function onUndoKey(event: KeyboardEvent): void {
  const isTyping = event.target instanceof HTMLInputElement || event.target instanceof HTMLTextAreaElement;
  if (isTyping || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z" || !isEditing.value) return;
  event.preventDefault();
  if (event.shiftKey) redo();
  else undo();
}
