import type { JSX } from "preact";
import { controllerData, isLive } from "../model/live.js";
import { Comparisons } from "./comparisons.js";
import { Details } from "./details.js";
import { EditBar } from "./edit-bar.js";
import { EditFields } from "./edit-fields.js";
import { Findings } from "./findings.js";
import { FrameStrip } from "./frame-strip.js";
import { GameBar } from "./game-bar.js";
import { Hits } from "./hit-dial.js";
import { KEY_HELP } from "./keys.js";
import { Layers } from "./layers.js";
import { Modes } from "./modes.js";
import { Parameters } from "./parameters.js";
import { Roster } from "./roster.js";
import { RosterTable } from "./roster-table.js";
import { States } from "./states.js";
import { TransportBar } from "./transport-bar.js";
import { Viewport } from "./viewport.js";

export function App(): JSX.Element {
  const controller = isLive.value && controllerData.value;
  return (
    <>
      <nav>
        <Roster />
        <RosterTable />
        <Modes />
        {controller ? <Parameters data={controller} /> : <States />}
      </nav>
      <main>
        <Viewport />
        <TransportBar />
        <div class="watch-tools">
          {!controller && <EditBar />}
          <Comparisons />
        </div>
        {controller ? <Layers data={controller} /> : <FrameStrip />}
        <GameBar />
      </main>
      <aside>
        {controller ? <Hits data={controller} /> : <Details />}
        <EditFields />
        <Findings />
        <details>
          <summary>Keys</summary>
          <dl>{KEY_HELP.map(([keys, use]) => [<dt key={keys}>{keys}</dt>, <dd key={use}>{use}</dd>])}</dl>
        </details>
      </aside>
    </>
  );
}
