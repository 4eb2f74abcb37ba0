import type { FbxScene } from "../../blender/fbx-job.js";
import type { FbxEngine } from "../../format/manifest.js";
import { affine, inverse } from "../../math/affine.js";
import { Z_UP_TO_Y_UP } from "../../passes/to-game-space.js";

/** The axes and unit that an engine imports without turning or scaling the root. */
export interface EngineSpace extends Pick<FbxScene, "up" | "unitsPerMetre"> {
  /** The rotation from glTF's axes to the engine's. */
  turn: Float64Array;
}

export const ENGINE_SPACES: Record<FbxEngine, EngineSpace> = {
  unreal: { up: "Z", unitsPerMetre: 100, turn: inverse(Z_UP_TO_Y_UP) },
  unity: { up: "Y", unitsPerMetre: 1, turn: affine() },
};
