import type { JSX } from "preact";
import { filter, rows, search, shownRows } from "../model/rows.js";
import { stateName } from "../model/showing.js";
import { showState } from "../model/transport.js";
import { useCurrentInView } from "./current-in-view.js";
import { SEARCH_ID, stepThroughStates } from "./keys.js";
import { Badge } from "./roster.js";

const SOURCES = ["own", "fallback", "missing"] as const;
const FILTER_HINTS = {
  own: "The states that have a clip of their own",
  fallback: "The states that borrow a clip",
  missing: "The states that have no clip",
  flagged: "The states and clips that a finding is about",
};

export function States(): JSX.Element {
  const current = stateName.value;
  const list = useCurrentInView(current, shownRows.value.length);

  return (
    <>
      <Coverage />
      <input
        id={SEARCH_ID}
        type="search"
        placeholder="Search states"
        autocomplete="off"
        value={search.value}
        onInput={({ currentTarget }) => {
          search.value = currentTarget.value;
        }}
        onKeyDown={({ key, currentTarget }) => {
          if (key === "ArrowDown" || key === "ArrowUp") stepThroughStates(key === "ArrowDown" ? 1 : -1);
          if (key === "Enter" && !shownRows.value.some(({ name }) => name === current)) stepThroughStates(1);
          if (key === "Enter" || key === "Escape") currentTarget.blur();
        }}
      />
      <div class="list states" ref={list}>
        {shownRows.value.map(({ name, source, detail, findings }) => (
          <button type="button" key={name} aria-current={name === current} onClick={() => showState(name)}>
            <span class={`dot ${source}`} />
            <span class="name">{name}</span>
            <span class={`detail ${source}`}>{detail}</span>
            <Badge findings={findings} />
          </button>
        ))}
        {shownRows.value.length === 0 && rows.value.length > 0 && <p class="quiet">No state matches.</p>}
      </div>
    </>
  );
}

function Coverage(): JSX.Element | null {
  const counts = SOURCES.map((source) => rows.value.filter((row) => row.source === source).length);
  const [own, fallback, missing] = counts;
  const total = own + fallback + missing;
  const flagged = rows.value.filter(({ findings }) => findings.length > 0).length;
  if (total === 0) return null;
  return (
    <section class="coverage">
      <p>
        <b>{own + fallback}</b> of {total} {total === 1 ? "state has" : "states have"} a clip
      </p>
      <div class="bar">
        {SOURCES.map((source, index) => (
          <span key={source} class={source} style={{ flexGrow: counts[index] }} />
        ))}
      </div>
      <div class="filters">
        {[...SOURCES, "flagged" as const].map((kind, index) => (
          <button
            type="button"
            key={kind}
            title={FILTER_HINTS[kind]}
            aria-pressed={filter.value === kind}
            onClick={() => {
              filter.value = filter.value === kind ? undefined : kind;
            }}
          >
            <b>{counts[index] ?? flagged}</b> {kind}
          </button>
        ))}
      </div>
    </section>
  );
}
