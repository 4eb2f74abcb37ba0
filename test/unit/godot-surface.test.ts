import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REPO } from "../support/blender.js";

const read = (path: string): string => readFileSync(join(REPO, path), "utf8");

/** Games depend on these, so none may go. A member whose name starts with _ is the add-on's own. */
const PUBLIC = {
  character: "create_scene data has_flag id is_actionable mask_weights reaction_to stale swapped window_at",
  layer: "frame speed weight",
  library: "error ids load_character load_frame_data open poll refresh",
  model: `add_layer callback character character_id default_state hot_reload loaded manifest player remove_layer
    socket update`,
  player: `advance airborne character clip clip_frame clip_missing default_state event_reached facing finished frame
    has_flag hit hitpause is_actionable land play proceed queue reset restore save state state_entered step
    take_root_motion window window_entered window_exited`,
};

test.each(Object.entries(PUBLIC))("the Godot add-on's %s has just its public members", (file, names) => {
  const script = read(`integrations/godot/addons/clipwright/${file}.gd`);
  const members = script.matchAll(/^(?:@export\S* |static )?(?:var|func|signal) ([a-z]\w*)/gm);
  expect([...members].map(([, name]) => name).sort()).toEqual(names.split(/\s+/));
});
