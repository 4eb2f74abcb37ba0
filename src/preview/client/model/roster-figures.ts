/** Every published character's frame data and coverage. They come from the data files, with no bundle. */

import { signal } from "@preact/signals";
import { attackFigures, boxRuns, dataFields, fieldCell } from "../../../format/attack-figures.js";
import type { CharacterData, StateData } from "../../../format/character-data.js";
import { clipSourceOf, coverageOf } from "../../../format/coverage.js";
import type { FileEntry, Manifest } from "../../../format/manifest.js";
import { playableStates } from "../../../format/timing.js";
import { groupBy } from "../../../math/group-by.js";
import { parseVersioned } from "../../../runtime/parsing.js";
import { Source } from "../../../runtime/source.js";
import { MANIFEST_URL } from "./server.js";
import type { Cell, TableRow } from "./table.js";

export interface RosterRow extends TableRow {
  character: string;
  state?: string;
  /** It has a hitbox, as the attacks that `inspect` lists do. */
  isAttack?: boolean;
}

interface Figures {
  /** The hash of the data file that was read. A read that failed has none, so that it is tried again. */
  sha256?: string;
  error?: string;
  coverage: RosterRow[];
  states: RosterRow[];
}

/** A browser allows six connections to a server, and the page's feed and the view need some of them. */
const FILES_AT_ONCE = 4;
/** Laying the table out again takes longer than reading a file, so new rows are gathered for this long. */
const GATHER_MS = 300;

/** By character. Only the rows are kept, since a data file with boxes is large. */
export const rosterFigures = signal<ReadonlyMap<string, Figures>>(new Map());

/** Reads the data files that have changed since the last call. Returns a function that stops the reading. */
export function readRoster(characters: Manifest["characters"]): () => void {
  const source = new Source(MANIFEST_URL);
  const known = new Map([...rosterFigures.peek()].filter(([id]) => Object.hasOwn(characters, id)));
  const due = Object.entries(characters).filter(([id, { data }]) => known.get(id)?.sha256 !== data.sha256);
  let isWanted = true;
  let left = due.length;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const publish = (): void => {
    clearTimeout(timer);
    timer = undefined;
    rosterFigures.value = new Map(known);
  };
  const readInTurn = async (): Promise<void> => {
    for (let next = due.shift(); next; next = due.shift()) {
      const [id, { data }] = next;
      const figures = await readFigures(source, data);
      if (!isWanted) return;
      known.set(id, figures);
      if (--left === 0) publish();
      else timer ??= setTimeout(publish, GATHER_MS);
    }
  };
  publish();
  for (let reader = 0; reader < FILES_AT_ONCE; reader++) void readInTurn();
  return () => {
    isWanted = false;
    publish();
  };
}

async function readFigures(source: Source, file: FileEntry): Promise<Figures> {
  try {
    const data = parseVersioned<CharacterData>(await source.checked(file), file.path);
    // A clip that no state is named after is listed only if it hits.
    const states = playableStates(data)
      .filter(([name]) => Object.hasOwn(data.states, name) || boxRuns(data, name, "hitboxes").length > 0)
      .map(([name, state]) => stateRow(data, name, state));
    return { sha256: file.sha256, coverage: [coverageRow(data)], states };
  } catch (thrown) {
    return { error: (thrown as Error).message, coverage: [], states: [] };
  }
}

function coverageRow(data: CharacterData): RosterRow {
  const { states, own, fallbacks, missing, percent } = coverageOf(data);
  const cells = {
    Character: data.id,
    Clips: Object.keys(data.clips).length,
    States: states,
    Own: own,
    Fallbacks: fallbacks,
    Missing: missing,
    "Coverage (%)": percent,
  };
  return { character: data.id, cells: new Map(Object.entries(cells)) };
}

function stateRow(data: CharacterData, name: string, state: StateData): RosterRow {
  const figures = attackFigures(data, name);
  const cells = {
    Character: data.id,
    State: name,
    Source: clipSourceOf(state),
    Frames: state.frames,
    Actionable: state.actionable,
    Startup: figures?.startup,
    Active: figures?.active,
    Recovery: figures?.recovery,
    "Reach (m)": figures?.reach,
  };
  const fields = [
    ...dataFields(state.data, "state"),
    ...boxRuns(data, name, "hitboxes").flatMap((run) => dataFields(run.data, "hitbox")),
  ];
  const fieldCells = [...groupBy(fields, ([field]) => field)].map(([field, all]): [string, Cell] => [
    field,
    fieldCell(all.map(([, value]) => value)),
  ]);
  const isAttack = figures?.reach !== undefined;
  return { character: data.id, state: name, isAttack, cells: new Map([...Object.entries(cells), ...fieldCells]) };
}
