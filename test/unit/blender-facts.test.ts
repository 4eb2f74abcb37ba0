import { posix } from "node:path";
import { describe, expect, test } from "vitest";
import { checkAnswer } from "../../src/blender/answers.js";
import type { ChannelSet, ExportedMesh, InspectionFacts, SkinFact } from "../../src/blender/jobs.js";
import { refusalFailure } from "../../src/blender/refusals.js";
import { skinHazards } from "../../src/pipeline/sources/blend/hazards.js";
import { interpretInspection } from "../../src/pipeline/sources/blend/interpret-inspection.js";
import { filesIn, read } from "../support/source-text.js";

describe("skin hazards", () => {
  const hazardsOf = (...skinFacts: SkinFact[]) => skinHazards({ skinFacts } as ExportedMesh);
  const modifier = (place: "before" | "after", type: string, isAnimated = false): SkinFact => ({
    kind: `modifier-${place}-armature`,
    modifier: "M",
    type,
    isAnimated,
  });

  test.each<[SkinFact, string, string]>([
    [{ kind: "preserve-volume" }, "Preserve Volume", "Use one plain"],
    [{ kind: "bone-envelopes" }, "Bone Envelopes", "Use one plain"],
    [{ kind: "armature-vertex-group", modifier: "M" }, 'the vertex group on modifier "M"', "Use one plain"],
    [{ kind: "second-armature" }, "a second Armature modifier", "Use one plain"],
    [modifier("after", "SUBSURF", true), 'modifier "M"', "Move the modifier"],
    [modifier("before", "LATTICE"), 'modifier "M"', "Move the modifier"],
    [modifier("before", "ARMATURE"), 'modifier "M"', "Move the modifier"],
    [modifier("before", "SUBSURF", true), 'the animation of modifier "M"', "Make that change"],
    [modifier("after", "MASK", true), 'the animation of modifier "M"', "Make that change"],
    [{ kind: "parented-to-bone" }, "being parented to a bone as well as skinned", "Parent the mesh"],
    [{ kind: "moves-as-object" }, "moving as an object", "Animate a bone"],
    [{ kind: "not-parented-to-armature", hasSavedValues: true }, "not being parented to the armature", "Parent the"],
  ])("%j is worded as %s", (fact, cause, fix) => {
    expect(hazardsOf(fact)).toEqual([{ cause, fix: expect.stringContaining(fix) }]);
  });

  test("harmless facts give no hazard", () => {
    const unparented: SkinFact = { kind: "not-parented-to-armature", hasSavedValues: false };
    expect(hazardsOf(modifier("before", "SUBSURF"), modifier("after", "TRIANGULATE"), unparented)).toEqual([]);
  });

  test("only the first fact about the object is named", () => {
    const hazards = hazardsOf({ kind: "preserve-volume" }, { kind: "parented-to-bone" }, { kind: "moves-as-object" });
    expect(hazards.map(({ cause }) => cause)).toEqual([
      "Preserve Volume",
      "being parented to a bone as well as skinned",
    ]);
  });
});

describe("an inspection", () => {
  const interpret = (facts: object) =>
    interpretInspection({
      objects: [],
      owners: [],
      actions: [],
      failedDrivers: [],
      ...facts,
    } as unknown as InspectionFacts);
  const partWith = (set: ChannelSet) =>
    interpret({ channelSets: [set], actions: [{ parts: [{ owners: ["A", "B"], channelSet: 0 }] }] }).actions[0]
      .parts[0];

  test("keys for another rotation mode count only if the action keys that same mode", () => {
    const unusual: ChannelSet["unusual"] = [
      { path: "rotation_euler", owner: "A", target: "other-rotation-mode", savedValue: "A: rotation_euler[0]" },
    ];
    expect(partWith({ unusual, rotationModePaths: ["rotation_mode"] })).toEqual({
      owners: ["A", "B"],
      keysHeld: ["A: rotation_euler[0]"],
      ignored: {},
    });
    expect(partWith({ unusual, rotationModePaths: ['pose.bones["arm"].rotation_mode'] })).toEqual({
      owners: ["A", "B"],
      keysHeld: [],
      ignored: { rotation_euler: "rotation-mode" },
    });
  });

  test("a path is absent only if the first owner lacks it", () => {
    const unusual = ["A", "B"].map((owner) => ({
      path: `on${owner}`,
      owner,
      target: "absent" as const,
      savedValue: null,
    }));
    expect(partWith({ unusual, rotationModePaths: [] }).ignored).toEqual({ onA: "absent" });
  });

  test("the attacker and a second skinning armature are other characters, and a control rig is not", () => {
    const owners = [{ skinsObjects: true }, { isAttacker: true }, { skinsObjects: true }, {}].map((facts) => ({
      isAttacker: false,
      skinsObjects: false,
      ...facts,
    }));
    expect(interpret({ owners }).owners.map((owner) => owner.isOtherCharacter)).toEqual([false, true, true, false]);
  });

  test("a driver moves an object unless it is on a modifier", () => {
    const still = { isKeyed: false, hasConstraints: false, hasVertexParent: false };
    const objects = ["location", 'modifiers["Bevel"].width'].map((path) => ({ ...still, drivenPaths: [path] }));
    expect(interpret({ objects }).objects.map(({ moves }) => moves)).toEqual([true, false]);
  });
});

test("the refusal of an unreadable file hides the path of the worker's copy", () => {
  const error = 'Error: Cannot read "/copy/a.blend": damaged, in /copy/a.blend\n';
  expect(refusalFailure({ kind: "unreadable-file", path: "/copy/a.blend", error }).diagnostics).toMatchObject([
    { code: "unreadable-file", message: 'Blender could not open it: Cannot read "the file": damaged, in the file' },
  ]);
});

test.each([
  [null, /expected object/],
  [{}, /^result: /],
  [{ result: { vertexCounts: [[1, "2"]] } }, /^result\.vertexCounts\.0\.1: /],
  [{ result: { vertexCounts: [], extra: 1 } }, /^result: .*"extra"/],
  [{ refusal: { kind: "bored" } }, /^refusal\.kind: /],
  [{ exception: "KeyError" }, /^diskFull: /],
])("the answer %j is malformed", (json, where) => {
  expect(checkAnswer("skin", json)).toEqual({ malformed: expect.stringMatching(where) });
});

test("the worker's Python modules import one another in no circle", () => {
  const files = filesIn("blender-scripts/extract", ".py").map((file) => file.replaceAll("\\", "/"));
  const importsOf = (file: string): string[] =>
    [...read(file).matchAll(/^ *from \.([\w.]*) import (.*)/gm)]
      .flatMap(([, module, names]) => (module ? [module] : names.split(", ")))
      .map((module) => posix.join(posix.dirname(file), `${module.replaceAll(".", "/")}.py`));
  const left = new Map(files.map((file) => [file, importsOf(file)]));
  expect(files).toEqual(expect.arrayContaining([...left.values()].flat()));
  // A module that imports none of those left is in no circle. Whatever is left in the end is in one, or leads to one.
  for (const _ of files)
    for (const [file, imports] of left) if (!imports.some((other) => left.has(other))) left.delete(file);
  expect([...left.keys()]).toEqual([]);
});
