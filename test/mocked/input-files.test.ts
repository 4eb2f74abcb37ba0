import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { InputFiles } from "../../src/pipeline/sources/discovery/input-files.js";
import { writeFiles } from "../support/cli.js";
import { folderForTest } from "../support/releases.js";

// Permissions do not bind an administrator, so the refusal is made here.
vi.mock("node:fs/promises", async (original) => ({
  ...(await original<object>()),
  open: () => Promise.reject(Object.assign(new Error("locked"), { code: "EBUSY" })),
}));

test("a texture that is locked is an error, and one that is absent is not", async () => {
  const folder = folderForTest();
  writeFiles(folder, { "skin.png": "" });
  const files = new InputFiles(new Map());
  await expect(files.read(join(folder, "skin.png"), "other")).rejects.toThrow(/skin\.png cannot be read \(EBUSY\)/);
  expect(await files.read(join(folder, "gone.png"), "other")).toBeUndefined();
});
