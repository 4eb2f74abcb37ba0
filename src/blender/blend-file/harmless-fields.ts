/**
 * Lists what may differ between two saves without changing anything that Blender is asked. Everything else counts.
 *
 * A field that is missing here costs the time to open the file again. A wrong entry makes a bundle stale, so each must
 * be a field that Blender does not read from a file, or one behind a property in `blender-scripts/extract/harmless.py`.
 * Names are those in the file, which keeps the first name that a field had.
 */

/** The windows, their screens and workspaces, the thumbnail, and the frame range that a render farm reads. */
export const HARMLESS_SECTIONS = new Set(["WM", "SN", "SR", "WS", "TEST", "REND"]);

/** Blender sets these afresh when it loads a file. */
const RUNTIME = {
  ID: `next prev newid tag us icon_id recalc recalc_up_to_undo_push recalc_after_undo_push session_uid session_uuid
    orig_id py_instance runtime`,
  AnimData: "driver_array",
  ChannelDriver: "expr_comp expr_simple",
  CurveProfile: "changed_timestamp",
  FileGlobal: "filename",
  ModifierData: "session_uuid session_uid",
  Object: "runtime",
  Scene: "depsgraph_hash fps_info customdata_mask customdata_mask_modal runtime",
  ViewLayer: "stats object_bases_array object_bases_hash runtime",
  bArmature: "bonehash runtime",
  bPose: "chanhash chan_array ikdata",
  bPoseChannel: "bone iktree siktree temp draw_data orig_pchan runtime",
};

/** Blender works these out whenever it evaluates the scene, so they follow the playhead. */
const DERIVED = {
  ChannelDriver: "curval",
  DriverVar: "curval",
  FCurve: "curval",
  Key: "ctime",
  Object: "obmat imat constinv",
  RenderData: "cfra subframe",
  bConstraint: "lin_error rot_error",
  bMotionPathVert: "co flag",
  bPose: "ctime",
  bPoseChannel: "chan_mat pose_mat disp_mat disp_tail_mat constinv pose_head pose_tail",
};

/** An artist changes these by looking, selecting and setting up tools. A star stands for every field. */
const INTERFACE = {
  FCurve: "active_keyframe_index color_mode color prev_norm_factor prev_offset",
  FileGlobal: "curscreen",
  Object: "restore_mode",
  Scene: "cursor",
  ToolSettings: "*",
  ViewLayer: "basact",
  bActionGroup: "customCol cs",
  bArmature: "act_bone",
  bPoseChannel: "selectflag",
};

/** For fields of flags, the bits that say what is selected, active, unfolded, locked, shown, or in Pose Mode. */
const INTERFACE_BITS: Record<string, Record<string, number>> = {
  ActionSlot: { slot_flags: 0b111 },
  AnimData: { flag: 0b1_1111 << 14 },
  Base: { flag: 0b1, flag_legacy: 0b1 },
  Bone: { flag: 0b1111 },
  FCurve: { flag: 0b1111 },
  Object: { flag: 0b1, base_flag: 0b1, mode: 1 << 6 },
  bActionGroup: { flag: 0b110_1111 },
  bPoseChannel: { flag: 0b1_1100_0000 },
};

export const ALL_BITS = -1;

export function harmlessBits(structure: string, field: string): number {
  const tables: Record<string, string>[] = [RUNTIME, DERIVED, INTERFACE];
  const listed = tables.flatMap((table) => table[structure]?.split(/\s+/) ?? []);
  if (listed.includes(field) || listed.includes("*")) return ALL_BITS;
  return INTERFACE_BITS[structure]?.[field] ?? 0;
}
