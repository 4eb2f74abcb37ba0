import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { view } from "../model/choices.js";
import { hasBoxes } from "../model/combat.js";
import { isLive } from "../model/live.js";
import { heatMap } from "../scene/heat-map.js";
import { hitboxHandles } from "../scene/hitbox-handles.js";
import { looksPart } from "../scene/looks-part.js";
import { opponentPart } from "../scene/opponent-part.js";
import { sourceFigure } from "../scene/source-figure.js";
import { Stage } from "../scene/stage.js";
import { dragEdit } from "./edit-drag.js";
import { Failure, hasNoWebGl, Notice } from "./notices.js";
import { Toggle } from "./toggle.js";

export function Viewport(): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    try {
      if (element.current)
        new Stage(element.current, [looksPart, opponentPart, heatMap, sourceFigure, hitboxHandles(dragEdit)]);
    } catch (thrown) {
      console.error(thrown);
      hasNoWebGl.value = true;
    }
  }, []);

  return (
    <div class="viewport">
      <div class="stage" ref={element} />
      <div class="tools">
        <div class="group">
          <Toggle flag={view.isSideOn} label="Game camera" hint="Side on, without perspective (C)" />
          <Toggle flag={view.facesLeft} label="Face left" hint="The other facing (F)" />
          <button type="button" title="Fit the view to the motion (Home)" onClick={() => view.fittings.value++}>
            Fit
          </button>
        </div>
        <div class="group">
          <Toggle flag={view.skeleton} label="Skeleton" hint="The game's skeleton (S)" />
          <Toggle flag={view.sockets} label="Sockets" hint="Sockets and their axes (K)" />
          {!isLive.value && (
            <>
              <Toggle flag={view.path} label="Path" hint="The root's path, or the hips' if the root is still (P)" />
              <Toggle flag={view.neighbours} label="Onion" hint="Earlier frames in green, later ones in blue (O)" />
              <Toggle flag={view.ghost} label="Last save" hint="The previous save, as a ghost (G)" />
            </>
          )}
        </div>
        {hasBoxes.value && !isLive.value && (
          <div class="group">
            <Toggle flag={view.hitboxes} label="Hitboxes" hint="Where it hits, in red, with the sweep (B)" />
            <Toggle flag={view.hurtboxes} label="Hurtboxes" hint="Where it can be hit, in blue (U)" />
          </div>
        )}
      </div>
      <Failure />
      <Notice />
    </div>
  );
}
