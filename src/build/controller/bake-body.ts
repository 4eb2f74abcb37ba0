import type { ControllerSettings } from "../../config/controller-schema.js";
import type { BodyData } from "../../format/body-data.js";
import type { LayerData } from "../../format/controller-data.js";
import type { Context } from "../context.js";
import type { Plan } from "../plan.js";
import type { Scope } from "./scope.js";

export function bakeBody(
  _scope: Scope,
  _settings: ControllerSettings,
  _from: { context: Context; plan: Plan; layers: readonly LayerData[] },
): BodyData {
  return {};
}
