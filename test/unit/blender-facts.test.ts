import { posix } from "node:path";
import { describe, expect, test } from "vitest";
import { checkAnswer } from "../../src/blender/answers.js";
import type { ChannelSet, InspectionFacts, SkinFact } from "../../src/blender/jobs.js";
import { refusalFailure } from "../../src/blender/refusals.js";
import { skinHazards } from "../../src/pipeline/sources/blend/hazards.js";
import { interpretInspection } from "../../src/pipeline/sources/blend/interpret-inspection.js";
import { filesIn, read } from "../support/source-text.js";

describe("skin hazards", () => {
  const SMILE = [{ name: "Smile", value: 0 }];
  const hazardsOf = (skinFacts: SkinFact[], morphs: typeof SMILE = [], withMorphs = true) =>
    skinHazards({ skinFacts, morphs }, withMorphs);
  const modifier = (place: "before" | "after", type: string, facts = {}): SkinFact => ({
    kind: `modifier-${place}-armature`,
    modifier: "M",
    type,
    isAnimated: false,
    readsOthers: false,
    ...facts,
  });

  test.each<[SkinFact, string]>([
    [{ kind: "preserve-volume" }, "Preserve Volume"],
    [{ kind: "bone-envelopes" }, "Bone Envelopes"],
    [{ kind: "armature-vertex-group", modifier: "M" }, 'the vertex group on modifier "M"'],
    [{ kind: "second-armature" }, "a second Armature modifier"],
    [modifier("after", "SUBSURF"), 'modifier "M"'],
    [modifier("before", "LATTICE"), 'modifier "M"'],
    [modifier("before", "ONE_THAT_A_LATER_BLENDER_ADDS"), 'modifier "M"'],
    [modifier("before", "MIRROR", { readsOthers: true }), 'modifier "M"'],
    [modifier("before", "SUBSURF", { isAnimated: true }), 'the animation of modifier "M"'],
    [modifier("after", "MASK", { isAnimated: true }), 'the animation of modifier "M"'],
    [{ kind: "parented-to-bone" }, "being parented to a bone as well as skinned"],
    [{ kind: "moves-as-object" }, "moving as an object"],
    [{ kind: "not-parented-to-armature" }, "not being parented to the armature"],
  ])("%j is worded as %s", (fact, cause) => {
    expect(hazardsOf([fact])).toEqual([cause]);
  });

  test("harmless facts give no hazard", () => {
    expect(hazardsOf([modifier("before", "SOLIDIFY"), modifier("after", "TRIANGULATE")])).toEqual([]);
  });

  test("shape keys count under a modifier that does not blend them linearly, unless they are not exported", () => {
    expect(hazardsOf([modifier("before", "SUBSURF")], SMILE)).toEqual([]);
    expect(hazardsOf([modifier("before", "SOLIDIFY")], SMILE)).toEqual(['modifier "M"']);
    expect(hazardsOf([modifier("before", "SOLIDIFY"), { kind: "animated-shape-keys" }], SMILE, false)).toEqual([]);
  });

  test("only the first fact about the object is named", () => {
    expect(hazardsOf([{ kind: "preserve-volume" }, { kind: "parented-to-bone" }, { kind: "moves-as-object" }])).toEqual(
      ["Preserve Volume", "being parented to a bone as well as skinned"],
    );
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

  test("the attacker, a second skinning armature and a lattice only play along, and a control rig does more", () => {
    const owners = [
      { skinsObjects: true },
      { isAttacker: true },
      { skinsObjects: true },
      { onlyDeforms: true },
      {},
    ].map((facts) => ({
      onlyDeforms: false,
      isAttacker: false,
      skinsObjects: false,
      followsFrame: false,
      ...facts,
    }));
    expect(interpret({ owners }).owners.map((owner) => owner.onlyPlaysAlong)).toEqual([false, true, true, true, false]);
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
  [{ result: { vertexCounts: [[1, "2"]], faceChecksums: [], segmentCounts: [] } }, /^result\.vertexCounts\.0\.1: /],
  [{ result: { vertexCounts: [], faceChecksums: [], segmentCounts: [], extra: 1 } }, /^result: .*"extra"/],
  [{ refusal: { kind: "bored" } }, /^refusal\.kind: /],
  [{ exception: "KeyError" }, /^diskFull: /],
])("the answer %j is malformed", (json, where) => {
  expect(checkAnswer("skin", json)).toEqual({ malformed: expect.stringMatching(where) });
});

test("the worker's Python modules import one another in no circle", () => {
  const files = filesIn("blender-scripts/extract", ".py").map((file) => file.replaceAll("\\", "/"));
  const importsOf = (file: string): string[] =>
    [...read(file).matchAll(/^ *from \.(\.?)([\w.]*) import (.*)/gm)].flatMap(([, up, module, names]) =>
      (module ? [module] : names.split(", ")).map((name) =>
        posix.join(posix.dirname(file), up && "..", `${name.replaceAll(".", "/")}.py`),
      ),
    );
  const left = new Map(files.map((file) => [file, importsOf(file)]));
  expect(files).toEqual(expect.arrayContaining([...left.values()].flat()));
  // A module that imports none of those left is in no circle. Whatever is left in the end is in one, or leads to one.
  for (const _ of files)
    for (const [file, imports] of left) if (!imports.some((other) => left.has(other))) left.delete(file);
  expect([...left.keys()]).toEqual([]);
});
