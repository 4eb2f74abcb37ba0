import { batch, computed, signal, useSignalEffect } from "@preact/signals";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { type RosterRow, readRoster, rosterFigures } from "../model/roster-figures.js";
import { characterIds, published } from "../model/server.js";
import { columnsOf, matching } from "../model/table.js";
import { showCharacter, showState } from "../model/transport.js";
import { SortableTable } from "./sortable-table.js";

const TABS = ["Attacks", "All states", "Coverage"] as const;

const isOpen = signal(false);
const tab = signal<(typeof TABS)[number]>("Attacks");
const search = signal("");

const rows = computed(() => {
  const all = [...rosterFigures.value.keys()].sort().flatMap((id) => rosterFigures.value.get(id) ?? []);
  if (tab.value === "Coverage") return all.flatMap(({ coverage }) => coverage);
  return all.flatMap(({ states }) => states).filter(({ isAttack }) => isAttack || tab.value === "All states");
});

/** A button, and the table of all characters that it opens. Nothing is read while the table is closed. */
export function RosterTable(): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useSignalEffect(() => (isOpen.value ? readRoster(published.value) : undefined));
  const show = (): void => {
    dialog.current?.showModal();
    isOpen.value = true;
  };
  const close = (): void => dialog.current?.close();
  return (
    <>
      <button type="button" class="roster-opener" title="Every character's frame data and coverage" onClick={show}>
        Roster table
      </button>
      <dialog
        ref={dialog}
        class="roster-table"
        aria-label="Roster table"
        onClose={() => {
          isOpen.value = false;
        }}
        // The page's shortcuts would take Space, the arrows and Esc from the table.
        onKeyDown={(event) => event.stopPropagation()}
      >
        <Heading onClose={close} />
        <Gaps />
        <Table onLeave={close} />
      </dialog>
    </>
  );
}

function Heading({ onClose }: { onClose(): void }): JSX.Element {
  return (
    <header>
      <div class="group">
        {TABS.map((name) => (
          <button
            type="button"
            key={name}
            aria-pressed={name === tab.value}
            onClick={() => {
              tab.value = name;
            }}
          >
            {name}
          </button>
        ))}
      </div>
      <input
        type="search"
        class="roster-search"
        aria-label="Search the roster"
        placeholder="Search, as in: brawler jab"
        value={search.value}
        onInput={({ currentTarget }) => {
          search.value = currentTarget.value;
        }}
      />
      <button type="button" onClick={onClose}>
        Close
      </button>
    </header>
  );
}

/** Says what the table lacks, so that a part of the roster is not taken for all of it. */
function Gaps(): JSX.Element | null {
  if (!isOpen.value) return null;
  const [entries, figures] = [Object.entries(published.value), rosterFigures.value];
  const unbuilt = characterIds.value.filter((id) => !Object.hasOwn(published.value, id));
  const stale = entries.filter(([, entry]) => entry.stale).map(([id]) => id);
  const unread = [...figures].filter(([, { error }]) => error !== undefined);
  return (
    <div class="gaps" role="status">
      {figures.size < entries.length && <p>{`Reading ${figures.size + 1} of ${entries.length}…`}</p>}
      {unbuilt.length > 0 && <p>Not built yet: {unbuilt.join(", ")}.</p>}
      {stale.length > 0 && <p>From an earlier build, because the last one failed: {stale.join(", ")}.</p>}
      {unread.length > 0 && (
        <p class="error">{`Left out: ${unread.map(([id]) => id).join(", ")}. ${unread[0][1].error}`}</p>
      )}
    </div>
  );
}

function Table({ onLeave }: { onLeave(): void }): JSX.Element | null {
  // Once it has been opened, the table stays in the closed dialog, and so keeps its order and its place.
  if (rosterFigures.value.size === 0) return null;
  const found = matching(rows.value, search.value);
  const isCoverage = tab.value === "Coverage";
  const lack = tab.value === "Attacks" && rows.value.length === 0 ? "No state has a hitbox." : "Nothing matches.";
  return (
    <>
      <SortableTable
        key={isCoverage}
        columns={columnsOf(rows.value)}
        rows={found}
        opener={isCoverage ? "Character" : "State"}
        onOpen={(row) => {
          open(row);
          onLeave();
        }}
      />
      {found.length === 0 && <p class="quiet">{lack}</p>}
    </>
  );
}

function open({ character, state }: RosterRow): void {
  batch(() => {
    showCharacter(character);
    if (state !== undefined) showState(state);
  });
}
