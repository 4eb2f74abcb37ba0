import type { JSX } from "preact";
import { Details } from "./details.js";
import { Findings } from "./findings.js";
import { KEY_HELP } from "./keys.js";
import { Roster } from "./roster.js";
import { States } from "./states.js";
import { Timeline } from "./timeline.js";
import { TransportBar } from "./transport-bar.js";
import { Viewport } from "./viewport.js";

export function App(): JSX.Element {
  return (
    <>
      <nav>
        <Roster />
        <States />
      </nav>
      <main>
        <Viewport />
        <TransportBar />
        <Timeline />
      </main>
      <aside>
        <Details />
        <Findings />
        <details>
          <summary>Keys</summary>
          <dl>{KEY_HELP.map(([keys, use]) => [<dt key={keys}>{keys}</dt>, <dd key={use}>{use}</dd>])}</dl>
        </details>
      </aside>
    </>
  );
}
