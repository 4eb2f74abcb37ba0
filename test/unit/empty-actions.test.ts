import { expect, test } from "vitest";
import { ClipwrightError } from "../../src/diagnostics/failure.js";
import { findClips } from "../../src/pipeline/sources/blend/find-clips.js";
import type { BlendSource } from "../../src/pipeline/sources/blend/open-sources.js";
import type { Chooser } from "../../src/pipeline/sources/common/source-request.js";

/** No Blender that runs today can save such a file, so this stands in for what one reports of it. */
function findingsFor(release: number, version: string) {
  const file = { name: "hero.blend", release, blender: { version }, survey: { markers: [] } };
  const inspection = {
    actions: [{ name: "Walk", parts: [] }],
    owners: [{ id: "OBJECT:Rig", tracks: [] }],
    objects: [],
  };
  const model = { file, home: file, inspection, armature: { id: "Rig" } } as unknown as BlendSource;
  const chooser = { findings: [], settings: { clips: {}, names: { include: [] } } } as unknown as Chooser;
  try {
    findClips(chooser, { model, all: [model] });
    return chooser.findings;
  } catch (thrown) {
    if (!(thrown instanceof ClipwrightError)) throw thrown;
    return thrown.diagnostics;
  }
}

test.each([
  [249, "5.2.0", "Open it in Blender 3.6"],
  [405, "4.3.2", "Install Blender 4.5"],
])("actions of release %i that load empty in Blender %s are an error", (release, version, fix) => {
  expect(findingsFor(release, version)).toMatchObject([
    { severity: "error", code: "empty-actions", file: "hero.blend", fix: expect.stringContaining(fix) },
  ]);
});

test("an empty action in a file that Blender reads whole is only left out", () => {
  expect(findingsFor(279, "5.2.0")).toMatchObject([{ severity: "note", code: "action-left-out" }]);
});
