import type { Knight } from "./knight.js";

/** Writes a knight's health, and what its controller is doing. */
export function showPanel(id: string, knight: Knight, plan = ""): void {
  const { controller, parameters } = knight;
  const meter = document.querySelector(`#${id} meter`) as HTMLMeterElement;
  const output = document.querySelector(`#${id} output`) as HTMLOutputElement;
  const clips = controller.layers.flatMap(({ clip }) => clip ?? []).join(" + ");
  const tier = knight.isHurt ? `(${controller.damageTier})` : "";
  meter.value = knight.health;
  output.value = `Skill ${controller.get(parameters.skill)}${plan && `, ${plan}`}\n${clips} ${tier}`;
}
