import type { Diagnostic } from "../diagnostics/diagnostic.js";

export const LEVELS = ["off", "note", "warning", "error"] as const;
export type Level = (typeof LEVELS)[number];
export type Levels = Readonly<Record<string, Level>>;

/**
 * The build's own findings whose level can be changed. Its errors are not listed, because no correct bundle can be made
 * after one.
 */
export const BUILD_CODES = `
  action-left-out armature-chosen asymmetric-rig cancel-into-nothing channel-lost clip-disappeared dependency-cycle
  driver-failed empty-timeline engine-name event-outside-clip extension-left-out fbx-left-out frame-rate hidden-clip
  ignored-keys joints-changed link-missing link-moved lod-unreached loose-action marker-clash marker-name
  marker-outside-clip material-differs missing-states model-chosen morph-lost near-miss newer-file no-clips no-mesh
  no-tangents not-repeatable not-simulated not-verified number-or-text numbered-copy object-left-out other-skeleton
  output-contested outside-state over-tolerance queue-error retarget-differs retarget-doubt rig-differs scene-marker
  settings-ignored shards-unchecked shared-cache short-loop short-strip skin-differs skin-fitted skin-unmeasured
  source-left-out stray-key texture-differs texture-kept texture-unreadable unkeyed-channel unknown-clip unknown-name
  unpaired-marker unpaired-throw unreachable-state
`
  .trim()
  .split(/\s+/);

/**
 * A finding as a baseline stores it. Frames and figures are left out, so that editing a clip does not make its findings
 * count as new.
 */
export interface KnownFinding {
  code: string;
  clip?: string;
  file?: string;
}

export function identityOf({ code, clip, file }: KnownFinding): KnownFinding {
  return { code, clip, file: clip === undefined ? file : undefined };
}

/** Sets each finding's level, and turns findings in the baseline into notes. Each baseline entry covers one finding. */
export function judge(
  diagnostics: readonly Diagnostic[],
  levelOf: (diagnostic: Diagnostic) => Level | undefined,
  baseline: readonly KnownFinding[],
): Diagnostic[] {
  const unused = baseline.map((known) => JSON.stringify(identityOf(known)));
  return diagnostics.flatMap((diagnostic): Diagnostic[] => {
    if (diagnostic.severity === "error") return [diagnostic];
    const severity = levelOf(diagnostic) ?? diagnostic.severity;
    if (severity === "off") return [];
    const indexOf = (finding: KnownFinding): number => unused.indexOf(JSON.stringify(identityOf(finding)));
    // A baseline may be from a release that gave this finding no file.
    const [known = -1] =
      severity === "note" ? [] : [diagnostic, { ...diagnostic, file: undefined }].map(indexOf).filter((at) => at >= 0);
    if (known < 0) return [{ ...diagnostic, severity }];
    unused.splice(known, 1);
    return [{ ...diagnostic, severity: "note", baselined: true }];
  });
}
