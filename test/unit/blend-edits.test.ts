import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { decompress } from "fzstd";
import { expect, test } from "vitest";
import { BlendBlocks, type Block } from "../../src/blender/blend-file/blend-blocks.js";
import { fieldOf } from "../../src/blender/blend-file/blend-structures.js";
import { editsBetween } from "../../src/blender/blend-file/edits-between.js";
import { unpackBlend } from "../../src/blender/blend-file/unpack-blend.js";
import { REPO } from "../support/blender.js";
import { seeded } from "../support/random.js";

const packed = readFileSync(join(REPO, "test/fixtures/format-1/project/characters/hero/hero.blend"));
const saved = Buffer.from(decompress(packed));
const file = new BlendBlocks(saved);
const NO_EDITS = { curves: [], values: [] };

const blocksIn = (code: string): Block[] =>
  file.sections.filter((section) => section.code === code).flatMap((section) => file.blocksOf(section));
const firstIn = (code: string, structure: string): Block =>
  blocksIn(code).filter((block) => block.structure?.name === structure)[0];
const placeOf = (block: Block, field: string): number => block.start + fieldOf(block.structure, field).offset;

function editsAfter(change: (bytes: Buffer) => unknown) {
  const bytes = Buffer.from(saved);
  change(bytes);
  return editsBetween(saved, bytes);
}

function flipping(at: number, bits: number) {
  return editsAfter((bytes) => bytes.writeUInt8(bytes[at] ^ bits, at));
}

test("a moved key is one edit of its curve, which holds the new value", () => {
  const keys = firstIn("AC", "BezTriple");
  // A key starts with its left handle and then its own place, each as three floats.
  const edits = editsAfter((bytes) => bytes.writeFloatLE(123.5, keys.start + 16));
  expect(edits).toMatchObject({ curves: [{ curve: 0, path: expect.stringMatching(/^pose\.bones/) }], values: [] });
  expect(Buffer.from(edits?.curves[0].keys ?? "", "base64").includes(Buffer.from(Float32Array.of(123.5).buffer))).toBe(
    true,
  );
});

test("a posed bone is named by its data path", () => {
  const bone = firstIn("OB", "bPoseChannel");
  const path = `pose.bones["${file.text(bone, "name")}"].rotation_axis_angle`;
  expect(editsAfter((bytes) => bytes.writeFloatLE(0.25, placeOf(bone, "rotAxis") + 8))).toEqual({
    curves: [],
    values: [{ owner: "OBJECT:Rig", path, index: 3, value: 0.25 }],
  });
});

test("selecting a curve is no edit, and muting it is more than edits can say", () => {
  const flag = placeOf(firstIn("AC", "FCurve"), "flag");
  expect(flipping(flag, 0b10)).toEqual(NO_EDITS);
  expect(flipping(flag, 0b1_0000)).toBeUndefined();
});

test("other addresses are no edit, and a pointer to another block is a change", () => {
  const blocks = file.sections
    .filter(({ code }) => !["REND", "TEST"].includes(code))
    .flatMap((each) => file.blocksOf(each));
  const addresses = new Set(blocks.map(({ addressAt }) => saved.readBigUInt64LE(addressAt)));
  const moveAll = (bytes: Buffer): void => {
    for (const { addressAt, start, length } of blocks) {
      const places = Array.from({ length: Math.floor(length / 8) }, (_, word) => start + word * 8);
      for (const at of [addressAt, ...places].filter((place) => addresses.has(saved.readBigUInt64LE(place))))
        bytes.writeBigUInt64LE(saved.readBigUInt64LE(at) ^ (1n << 62n), at);
    }
  };
  expect(editsAfter(moveAll)).toEqual(NO_EDITS);

  const [first, second] = file.sections.filter(({ code }) => code === "AC").map((section) => file.headOf(section));
  const swapActions = (bytes: Buffer): void => {
    saved.copy(bytes, first.addressAt, second.addressAt, second.addressAt + 8);
    saved.copy(bytes, second.addressAt, first.addressAt, first.addressAt + 8);
  };
  const withAction = Buffer.from(saved);
  saved.copy(withAction, placeOf(firstIn("OB", "AnimData"), "action"), first.addressAt, first.addressAt + 8);
  const swapped = Buffer.from(withAction);
  swapActions(swapped);
  expect(editsBetween(withAction, swapped)).toBeUndefined();
});

test("any changed bit of a mesh's arrays is a change", () => {
  const random = seeded(1);
  const arrays = blocksIn("ME").filter(
    ({ structure }) => !structure?.fields.some(({ indirection }) => indirection > 0),
  );
  const plain = arrays.filter(({ length }) => length > 64);
  expect(plain.length).toBeGreaterThan(2);
  for (const { start, length } of plain)
    for (let tries = 0; tries < 5; tries++)
      expect(flipping(start + Math.floor(random() * length), 1 << Math.floor(random() * 8))).toBeUndefined();
});

test("a file that is cut off anywhere is not understood", () => {
  const random = seeded(2);
  const lengths = [0, 11, saved.length - 1, ...Array.from({ length: 100 }, () => Math.floor(random() * saved.length))];
  for (const length of lengths) {
    expect(editsBetween(saved, saved.subarray(0, length))).toBeUndefined();
    expect(editsBetween(saved.subarray(0, length), saved)).toBeUndefined();
  }
});

test("a damaged length or structure in a block's header is not understood", () => {
  const random = seeded(3);
  const blocks = ["OB", "ME", "AC", "AR"].flatMap(blocksIn);
  for (let tries = 0; tries < 100; tries++) {
    const { addressAt } = blocks[Math.floor(random() * blocks.length)];
    // This file has the older header, in which the length is before the address and the structure is after it.
    const at = addressAt + (random() < 0.5 ? -4 : 8) + Math.floor(random() * 4);
    expect(flipping(at, 1 << Math.floor(random() * 8))).toBeUndefined();
  }
});

test("a compressed file unpacks to the same bytes, whether or not its frames are known from another save", async () => {
  const digest = (bytes: Uint8Array): string => createHash("sha256").update(bytes).digest("hex");
  const other = readFileSync(join(REPO, "characters/sprout/sprout.blend"));
  const withWrongTable = Buffer.from(packed);
  withWrongTable[packed.length - 17] ^= 1;
  expect(digest(await unpackBlend(packed))).toBe(digest(saved));
  expect(digest(await unpackBlend(Buffer.from(packed), packed))).toBe(digest(saved));
  expect(digest(await unpackBlend(withWrongTable, packed))).toBe(digest(saved));
  expect(digest(await unpackBlend(other, packed))).toBe(digest(decompress(other)));
});
