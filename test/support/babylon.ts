import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { REPO } from "./blender.js";
import { writeFiles } from "./cli.js";

export const BABYLON_EXAMPLE =
  /```js\n([\s\S]*?)```/.exec(readFileSync(join(REPO, "docs/babylon.md"), "utf8"))?.[1] ?? "";

/** What Babylon showed: each joint's world matrix, in the order of the data's `joints`. */
export interface Shown {
  clip: string;
  clipFrame: number;
  matrices: number[][];
}

const before = (out: string): string => `
  import { readFileSync, writeFileSync } from "node:fs";
  import { Socket } from "node:net";
  import { NullEngine } from "@babylonjs/core/Engines/nullEngine.js";
  import { Logger } from "@babylonjs/core/Misc/logger.js";
  import { Scene } from "@babylonjs/core/scene.js";
  globalThis.fetch = Socket.prototype.connect = () => { throw new Error("The network was used."); };
  Logger.LogLevels = Logger.WarningLogLevel | Logger.ErrorLogLevel;
  const scene = new Scene(new NullEngine());
  const manifestUrl = (path) => readFileSync(${JSON.stringify(`${out}/`)} + path);
`;

// Each clip is played as a state of its own, a frame at a time.
const AFTER = `
  const nodes = character.data.joints.map(({ name }) => scene.getTransformNodeByName(name));
  const record = [];
  for (const [name, { frames }] of Object.entries(character.data.clips)) {
    for (let frame = 1; frame <= frames; frame++) {
      player.play(name, { frame });
      update(0);
      scene.animate();
      for (const node of model.rootNodes[0].getDescendants()) node.computeWorldMatrix(true);
      const matrices = nodes.map((node) => [...node.getWorldMatrix().asArray()]);
      record.push({ clip: player.clip, clipFrame: player.clipFrame, matrices });
    }
  }
  writeFileSync("shown.json", JSON.stringify(record));
  scene.getEngine().dispose();
`;

/** Runs an example in Node with no network, in a folder that has the packages, and then plays every clip through it. */
export async function playInBabylon(cwd: string, out: string, example: string) {
  writeFiles(cwd, { "babylon.mjs": before(out) + example + AFTER });
  const { all: printed } = await execa(process.execPath, ["babylon.mjs"], { cwd, all: true });
  const shown: Shown[] = JSON.parse(readFileSync(join(cwd, "shown.json"), "utf8"));
  return { printed, shown };
}
