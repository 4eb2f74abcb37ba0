import type { JSX } from "preact";
import type { Finding } from "../../../format/preview-status.js";
import { characterId } from "../model/builds.js";
import { ownValue } from "../model/own-value.js";
import { worstSeverity } from "../model/rows.js";
import { characterIds, isConnected, status } from "../model/server.js";
import { showCharacter } from "../model/transport.js";
import { useCurrentInView } from "./current-in-view.js";

export function Roster(): JSX.Element {
  const list = useCurrentInView(characterId.value);
  const link = !isConnected.value ? "offline" : status.value?.live ? "live" : "";
  return (
    <>
      <h1>
        Clipwright <span class={`link ${link}`}>{link}</span>
      </h1>
      <div class="list roster" ref={list}>
        {characterIds.value.map((id) => {
          const { outcome = "built", findings = [] } = ownValue(status.value?.characters, id) ?? {};
          return (
            <button type="button" key={id} aria-current={id === characterId.value} onClick={() => showCharacter(id)}>
              <span class="name">{id}</span>
              <span class={`detail ${outcome}`}>{outcome === "built" ? "" : outcome}</span>
              <Badge findings={findings} />
            </button>
          );
        })}
      </div>
    </>
  );
}

export function Badge({ findings }: { findings: readonly Finding[] }): JSX.Element | null {
  return findings.length === 0 ? null : <span class={`badge ${worstSeverity(findings)}`}>{findings.length}</span>;
}
