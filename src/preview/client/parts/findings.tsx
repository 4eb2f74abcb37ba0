import type { JSX } from "preact";
import type { Finding } from "../../../format/preview-status.js";
import { characterStatus, findings } from "../model/builds.js";
import { stateName } from "../model/showing.js";
import { showFinding, stateShowing } from "../model/transport.js";

const UNKNOWN = "Unknown: the cache has no record of this build. Run clipwright build to see them.";

export function Findings(): JSX.Element {
  const areUnknown = characterStatus.value !== undefined && characterStatus.value.findings === undefined;
  return (
    <section class="findings">
      <h2>Findings</h2>
      {findings.value.length === 0 && <p class="quiet">{areUnknown ? UNKNOWN : "None."}</p>}
      {findings.value.map((finding) => (
        <FindingCard key={finding} finding={finding} />
      ))}
    </section>
  );
}

export function FindingCard({ finding }: { finding: Finding }): JSX.Element {
  const { severity, code, message, fix, bone } = finding;
  const shownBy = stateShowing(finding);
  return (
    <button
      type="button"
      class={`finding ${severity}`}
      disabled={shownBy === undefined && bone === undefined}
      aria-current={shownBy !== undefined && shownBy === stateName.value}
      onClick={() => showFinding(finding)}
    >
      <span class="heading">
        <b>{placeText(finding) || severity}</b>
        <code>{code}</code>
      </span>
      <span>{message}</span>
      <span class="fix">{fix}</span>
    </button>
  );
}

function placeText({ clip, frame, blenderFrame, file, line }: Finding): string {
  const inBlender = blenderFrame === undefined || blenderFrame === frame ? "" : ` (Blender ${blenderFrame})`;
  const where = clip ?? (file && line !== undefined ? `${file}:${line}` : file);
  const when = frame === undefined ? inBlender && `Blender frame ${blenderFrame}` : `frame ${frame}${inBlender}`;
  return [where, when].filter(Boolean).join(", ");
}
