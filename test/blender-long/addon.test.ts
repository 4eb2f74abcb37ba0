import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { installAddon, runAsUser, userFolders } from "../support/as-user.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { clipwright, readPublished, writeFiles } from "../support/cli.js";

const folder = temporaryFolder();
const project = join(folder, "my gäme");
const env = userFolders(folder);
const installed = join(env.BLENDER_USER_SCRIPTS, "addons/clipwright");

const asUser = (python: string) => runAsUser(folder, project, python);

const CONFIG = `export default {
  events: { swing: ["heavy", "light"], footstep: true },
  spec: { name: "game", fps: 60, states: {
    Crouch: { play: "exact", frames: 6 },
    Dodge: { play: "tail", windows: [{ startup: 2 }, { safe: 10 }] },
    Land: { play: "free", fallback: "Crouch", rules: { usualFrames: [20, 30] } },
  } },
};`;

const PREFERENCES = `
preferences = bpy.context.preferences
seen["preferences"] = [preferences.edit.undo_steps, sorted(preferences.addons.keys())]`;

const SET_UP = `
rig, body = new_character()
crouch = slide(rig, "hero_crouch", frames=(10, 15))
rig.keyframe_insert('pose.bones["arm"].location', frame=11)
rig.keyframe_insert('pose.bones["hand"].location', frame=18)
if hasattr(crouch, "slots"):
    crouch.slots[0].name_display = "Renamed"
slide(rig, "Punch", frames=(1, 20)).use_fake_user = False
save("characters/hero/hero.blend")

rig, body = new_character(fps=30)
add_track(rig, "Crouch", slide(rig, "Bob", frames=(1, 4)), start=21, repeat=2)
save("characters/layered/layered.blend")
rig, body = new_character()
bpy.data.objects.remove(body)
slide(rig, "Take", frames=(1, 40))
add_markers(Dodge_START=11, Dodge_END=13, Spin_START=21, Spin_END=30)
save("characters/layered/more.blend")

bpy.context.preferences.edit.undo_steps = 77
bpy.ops.wm.save_userpref()
${PREFERENCES}`;

const SESSION = `
import webbrowser
from animator import *
ops, context = bpy.ops.clipwright, bpy.context
def markers(name):
    return sorted([marker.frame, marker.name] for marker in bpy.data.actions[name].pose_markers)
def click(text, frame=None):
    if frame is not None:
        context.scene.frame_set(frame)
    Sidebar().buttons[text].click()
def save_and_wait():
    bpy.ops.wm.save_mainfile()
    seen["while building"] = Sidebar().texts[0]
    wait_for_build()
${PREFERENCES}
seen["unsaved"] = refusal(ops.start)

load("characters/hero/hero.blend")
click("clipwright.start")
wait_for_build()
rig = bpy.data.objects["Rig"]
seen["first"] = Sidebar().texts

click("Startup", 1)
click("Recovery", 5)
click("Active", 5)
context.scene.frame_set(8)
ops.add_window(window="late hit")
click("IASA", 12)
click("IASA", 15)
ops.add_event(event="swing", argument="heavy")
ops.add_event(event="mistake")
click("clipwright.remove_marker")
seen["refused"] = [refusal(ops.add_event, event="two words"), refusal(ops.add_window, window="x" * 300)]
seen["markers"] = markers("Punch")

click("Crouch, frame 7 (here 16)")
animation = rig.animation_data
seen["went"] = [animation.action.name, context.scene.frame_current, context.mode, context.active_pose_bone.name]
seen["selected"] = [bone.name for bone in context.selected_pose_bones]
seen["moved"] = rig.pose.bones["arm"].location.x
seen["too long"] = [Sidebar().after(label) for label in ("State", "Length", "Expected")]
webbrowser.open = lambda address: seen.setdefault("address", address)
wait_until(lambda: session.current.board.preview_url)
ops.open_preview()
animation.action.use_frame_range, animation.action.frame_start, animation.action.frame_end = True, 10, 15
seen["mended"] = Sidebar().after("Length")

for state in ("Land", "Dodge", "Dodge"):
    ops.new_action(state=state)
seen["made"] = [[a.name, *a.frame_range, a.use_fake_user] for a in bpy.data.actions if a.name[:4] in ("Land", "Dodg")]
save_and_wait()
context.window_manager.clipwright.note = True
seen["empty"] = Sidebar().texts
rig.keyframe_insert('pose.bones["arm"].location', frame=1)
save_and_wait()
seen["keyed"] = Sidebar().texts

load("characters/hero/hero.blend")
seen["timer survives"] = bpy.app.timers.is_registered(session.poll)
ops.add_event(event="undeclared")
save_and_wait()
seen["failed"] = Sidebar().texts

load("characters/layered/layered.blend")
wait_for_build()
click("Crouch, frame 7 (here 24)")
track = bpy.data.objects["Rig"].animation_data.nla_tracks[0]
seen["track"] = [track.is_solo, context.scene.frame_current, Sidebar().after("Length")]
seen["other file"] = Sidebar().buttons["Open more.blend"].properties["filepath"]
load("characters/layered/more.blend")
context.scene.frame_set(25)
seen["timeline"] = [Sidebar().after("Clip")]
click("Dodge, frame 3 (here 13)")
seen["timeline"] += [Sidebar().after("State"), context.scene.frame_current]

from pathlib import Path
from clipwright.project import find_project, watch_command
outside = Path.cwd().parent / "no config"
projects = [find_project(outside / name) for name in ("characters/a/b/c.blend", "loose/c.blend")]
seen["projects"] = [[str(item.root), *watch_command(item)[6:]] for item in projects]

# Where the disk tells case apart, a link gives the folder its second spelling.
capital = Path.cwd().parent / "capital"
(capital / "Characters").mkdir(parents=True)
if not (capital / "characters").exists():
    (capital / "characters").symlink_to("Characters")
seen["capital"] = find_project(capital / "Characters/hero/hero.blend").root == capital

import time
for mistake in ("first", "second"):
    Path("draft").write_text(f"export default {{ {mistake}: 1 }};")
    os.replace("draft", "pipeline.config.mjs")
    wait_until(lambda: any(mistake in text for text in Sidebar().texts))
    time.sleep(0.6 if mistake == "first" else 0)
seen["broken config"] = [text for text in Sidebar().texts if "is not a setting" in text]
Path("pipeline.config.mjs").write_text("export default {};")

def ending(stop):
    watch, ended = session.current.process, []
    stop()
    wait_until(lambda: ended.extend(item for item in watch.events() if item["event"] == "ended") or ended)
    return [ended[0]["status"], bpy.app.timers.is_registered(session.poll)]
import addon_utils
seen["stopped"] = ending(lambda: click("clipwright.stop"))
click("clipwright.start")
seen["ended"] = ending(lambda: addon_utils.disable("clipwright"))

addon_utils.enable("clipwright")
os.makedirs("node_modules/clipwright/dist/cli")
with open("node_modules/clipwright/dist/cli/main.js", "w") as file:
    file.write("console.error('our own copy'); process.exit(9)")
click("clipwright.start")
wait_until(lambda: not session.is_running())
seen["crashed"] = Sidebar().texts
`;

let before: { preferences: [number, string[]] };
let seen: Awaited<ReturnType<typeof asUser>>;

beforeAll(async () => {
  for (const path of Object.values(env)) mkdirSync(path);
  writeFiles(project, { "pipeline.config.mjs": CONFIG });
  before = await asUser(SET_UP);
  await installAddon(folder, project);
  seen = await asUser(SESSION);
});
afterAll(() => removeFolder(folder));

test("installing turns the add-on on, and keeps the other preferences", () => {
  expect(seen.preferences).toEqual([77, [...before.preferences[1], "clipwright"].sort()]);
});

test("the panel shows the build, the coverage and the findings", () => {
  expect(seen.unsaved).toMatch(/never been saved/);
  expect(seen.first[0]).toMatch(/^hero built at /);
  expect(seen.first).toContain("1 own, 1 borrowed, 1 missing");
  expect(seen.first).toContainEqual(expect.stringMatching(/^It has 9 frames, and Crouch needs exactly 6/));
  expect(seen["while building"]).toBe("Building hero…");
});

test("a click on a finding goes to its action, frame and bone", () => {
  expect(seen.went).toEqual(["hero_crouch", 16, "POSE", "hand"]);
  expect(seen.selected).toEqual(["hand"]);
  expect(seen.moved).toBe(1);
});

test("the length is the action's as it is now, beside the state's", () => {
  expect(seen["too long"]).toEqual(["Crouch", "9 frames", "exactly 6"]);
  expect(seen.mended).toBe("6 frames");
});

test("the preview opens on the current clip and the game's frame", () => {
  expect(seen.address).toMatch(/^http:\/\/[\w.]+:\d+\/#character=hero&state=Crouch&frame=7$/);
});

test("markers replace those that they would clash with, and reach the game", () => {
  expect(seen.markers.join(" | ")).toBe("1,startup | 5,active | 8,window:late hit | 15,event:swing heavy | 15,iasa");
  expect(seen.refused).toEqual([expect.stringMatching(/one word/), expect.stringMatching(/too long/)]);
  // Punch had no fake user, and was saved after another action took its place.
  const { data } = readPublished(join(project, "out"), "hero");
  expect(data.clips.Punch.events).toEqual([{ name: "swing", frame: 15, argument: "heavy" }]);
  expect(data.states.Punch).toMatchObject({
    iasa: 15,
    windows: [
      { name: "startup", first: 1, last: 4 },
      { name: "active", first: 5, last: 7 },
      { name: "late hit", first: 8, last: 20 },
    ],
  });
});

test("a new action has its state's name and range, and is built once it has a key", () => {
  expect(seen.made).toEqual([
    ["Dodge", 1, 12, true],
    ["Land", 1, 20, true],
  ]);
  expect(seen.empty).toEqual(expect.arrayContaining(["Key a pose and save, to build it.", "at least 12"]));
  expect(seen.empty).toContainEqual(expect.stringContaining('"Dodge" is not a clip: it has no keys'));
  expect(seen.keyed).toContain("3 own, 1 borrowed, 0 missing");
  expect(readPublished(join(project, "out"), "hero").data.clips.Dodge.frames).toBe(12);
});

test("the watch outlives the file, and a failed build still has its states", () => {
  expect(seen["timer survives"]).toBe(true);
  expect(seen.failed[0]).toMatch(/^hero failed at /);
  expect(seen.failed).toEqual(
    expect.arrayContaining(["Dodge", "at least 12", `Event "undeclared" is not among the project's events.`]),
  );
});

test("a finding on an NLA track solos it, at its file's own frame rate", () => {
  // Two repeats of 3 frames at 30 fps span 12 of the game's, from the first pose to the last.
  expect(seen.track).toEqual([true, 24, "13 frames"]);
});

test("on a timeline, the clip is the one under the playhead", () => {
  expect(seen.timeline).toEqual(["Spin", "Dodge", 13]);
});

test("a finding in another file offers to open it", () => {
  expect(seen["other file"]).toBe(join(project, "characters/layered/more.blend"));
});

test("with no config, the project is above the characters folder, or is the file alone", () => {
  const outside = join(folder, "no config");
  expect(seen.projects).toEqual([[outside], [join(outside, "loose"), join(outside, "loose/c.blend")]]);
});

test("a folder named Characters is the project's, where the disk also takes it for characters", () => {
  expect(seen.capital).toBe(true);
});

test("a config's latest mistake replaces the one before", () => {
  expect(seen["broken config"]).toEqual([expect.stringContaining('"second"')]);
});

test("Stop ends the watch cleanly, as does turning the add-on off", () => {
  expect(seen.stopped).toEqual([0, false]);
  expect(seen.ended).toEqual([0, false]);
});

test("a project's own Clipwright is preferred, and its last words are shown if it dies", () => {
  expect(seen.crashed).toContainEqual(expect.stringMatching(/^The watch ended with status 9.*our own copy$/s));
});

test("removing leaves the preferences as they were", async () => {
  expect(existsSync(installed)).toBe(true);
  expect((await clipwright(project, ["addon", "remove"], env)).exitCode).toBe(0);
  expect(existsSync(installed)).toBe(false);
  expect(await asUser(PREFERENCES)).toEqual(before);
});
