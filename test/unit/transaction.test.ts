import { readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { type Change, transact } from "../../src/output/publish/transaction.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { writeFiles } from "../support/cli.js";

test.each(["deciding", "staging"])(
  "a process that stalls while %s, and loses the lock, undoes nothing",
  async (when) => {
    const out = temporaryFolder();
    onTestFinished(() => removeFolder(out));
    writeFiles(out, { list: "" });
    const text = (name: string): string => readFileSync(join(out, name), "utf8");
    /** Writes a file, and adds its name to the list. */
    const adding = async (name: string, at = async (_: string) => {}): Promise<Change> => {
      const list = Buffer.from(`${text("list")}${name} `);
      await at("deciding");
      const listing = { path: "list", bytes: () => at("staging").then(() => list) };
      return { write: [{ path: name, bytes: name }, listing], remove: [] };
    };

    let overtaking: Promise<void> | undefined;
    const stall = async (now: string): Promise<void> => {
      if (now !== when || overtaking) return;
      utimesSync(join(out, ".lock"), 0, 0);
      overtaking = transact(out, () => adding("quick"));
      await overtaking;
    };
    await transact(out, () => adding("slow", stall));
    expect(readdirSync(out).sort()).toEqual(["list", "quick", "slow"]);
    expect(["list", "quick", "slow"].map(text)).toEqual(["quick slow ", "quick", "slow"]);
  },
);
