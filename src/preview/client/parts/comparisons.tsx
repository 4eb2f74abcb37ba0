import type { JSX } from "preact";
import { waitingText } from "../model/answers.js";
import { showsHeat } from "../model/heat.js";
import { isLive } from "../model/live.js";
import { status } from "../model/server.js";
import { moment } from "../model/showing.js";
import { framesAround, showsSource, source } from "../model/source.js";
import { HeatLegend } from "./heat-legend.js";
import { Toggle } from "./toggle.js";

/** Compares the shown clip with its source. An export has no sources, and a controller has no one clip. */
export function Comparisons(): JSX.Element | null {
  if (!status.value?.live || isLive.value || moment.value?.clip === undefined) return null;
  return (
    <section class="comparisons" aria-label="Compare with the source">
      <div class="group">
        <Toggle flag={showsHeat} label="Skin error" hint="Colour the skin by its distance from Blender's" />
        <Toggle flag={showsSource} label="Source" hint="Show the library's own skeleton beside the character" />
      </div>
      {showsHeat.value && <HeatLegend />}
      {showsSource.value && <SourceName />}
    </section>
  );
}

function SourceName(): JSX.Element {
  const own = source.value ?? waitingText("Reading the source");
  if (typeof own === "string") return <p class="source-name">{own}</p>;
  const [before, after, share] = framesAround(own, moment.value?.clipFrame ?? 1);
  const frame = own.sourceFrames[before] * (1 - share) + own.sourceFrames[after] * share;
  return (
    <p class="source-name">
      <b>{own.take}</b> in <b>{own.file}</b>
      {own.isMirrored && ", mirrored"}, frame <b class="source-frame">{Number(frame.toFixed(1))}</b>
    </p>
  );
}
