import { saveAsActions } from "../commands/save-actions.js";
import { printable } from "../diagnostics/display.js";
import { count } from "../diagnostics/wording.js";
import type { Flags } from "./options.js";
import { diagnosticsText, tableText } from "./text.js";

/** Saves the file, says how closely each action plays its clip, and returns the exit status. */
export async function actions(character: string, clips: string[], { to, ...flags }: Flags & { to: string }) {
  const { saved, diagnostics, status } = await saveAsActions(flags, character, { clips, to });
  for (const text of diagnosticsText(diagnostics)) console.log(text);
  if (saved.length === 0) return status;
  const rows = saved.map(({ name, metres }) => [name, (metres * 1000).toFixed(2)]);
  console.log(tableText([["action", "off by (mm)"], ...rows]));
  console.log(`Saved ${count(saved.length, "action")} in ${printable(to)}.`);
  return status;
}
