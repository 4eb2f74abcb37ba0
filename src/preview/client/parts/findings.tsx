import type { JSX } from "preact";
import type { Finding } from "../../../format/preview-status.js";
import { groupBy } from "../../../math/group-by.js";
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
      <FindingCards findings={findings.value} />
    </section>
  );
}

/** Findings of one kind are folded under the first of them. */
export function FindingCards({ findings }: { findings: readonly Finding[] }): JSX.Element {
  const kinds = groupBy(findings, ({ severity, code, fix }) => JSON.stringify([severity, code, fix]));
  return (
    <>
      {[...kinds].map(([kind, alike]) => (
        <Alike key={kind} findings={alike} />
      ))}
    </>
  );
}

function Alike({ findings: [first, ...others] }: { findings: readonly Finding[] }): JSX.Element {
  const cards = others.map((finding, at) => <FindingCard key={at} finding={finding} />);
  // To fold one finding saves little, unless it has nothing new to say.
  const isFolded = others.length > 1 || others[0]?.message === first.message;
  return (
    <>
      <FindingCard finding={first} />
      {isFolded ? (
        <details class="alike" open={others.some(isCurrent)}>
          <summary>{others.length} more like this</summary>
          {cards}
        </details>
      ) : (
        cards
      )}
    </>
  );
}

function isCurrent(finding: Finding): boolean {
  return stateName.value !== undefined && stateShowing(finding) === stateName.value;
}

function FindingCard({ finding }: { finding: Finding }): JSX.Element {
  const { severity, code, message, fix, bone } = finding;
  return (
    <button
      type="button"
      class={`finding ${severity}`}
      disabled={stateShowing(finding) === undefined && bone === undefined}
      aria-current={isCurrent(finding)}
      onClick={() => {
        showFinding(finding);
        // On a phone, the findings are far below the view.
        document.querySelector("main")?.scrollIntoView({ block: "nearest" });
      }}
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
