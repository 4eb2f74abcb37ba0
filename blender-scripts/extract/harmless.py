"""Lists the properties that a fingerprint leaves out. Every other property counts, in any Blender version.

A property that is missing here costs a needless rebuild. A wrong entry makes a bundle stale, so each group says why it
is safe, and `test/slow/property-walk.test.ts` changes what an artist can set and compares with a clean build.

Each table goes from the type that defines the properties to their names.
"""

import re

from . import versions

# An artist changes these by looking, selecting, arranging and setting up tools.
INTERFACE = {
    "Object": """mode active_material active_material_index active_shape_key active_shape_key_index hide_select
        lock_location lock_rotation lock_rotation_w lock_rotations_4d lock_scale display display_type
        display_bounds_type show_bounds show_name show_axis show_texture_space show_wire show_all_edges
        show_transparent show_in_front use_mesh_mirror_x use_mesh_mirror_y use_mesh_mirror_z
        animation_visualization motion_path selection_sets active_selection_set pose_library""",
    "Pose": "use_mirror_x use_mirror_relative animation_visualization bone_groups",
    "PoseBone": """select hide color motion_path bone_group bone_group_index lock_location lock_rotation
        lock_rotation_w lock_rotations_4d lock_scale custom_shape custom_shape_scale_xyz custom_shape_translation
        custom_shape_rotation_euler custom_shape_transform custom_shape_wire_width use_custom_shape_bone_size
        use_transform_at_custom_shape use_transform_around_custom_shape""",
    "Bone": "select select_head select_tail hide hide_select color display_type show_wire layers collections",
    "Armature": """edit_bones collections collections_all layers layers_protected use_mirror_x display_type show_axes
        axes_position relation_line_position show_names show_bone_custom_shapes show_bone_colors show_group_colors""",
    "AnimData": "use_pin",
    "ActionSlot": "active select show_expanded",
    "FCurve": "select hide lock color color_mode",
    "Keyframe": "select_control_point select_left_handle select_right_handle",
    "FModifier": "active show_expanded",
    "NlaTrack": "active select lock",
    "NlaStrip": "active select",
    "Constraint": "active show_expanded",
    "Modifier": "is_active show_expanded use_pin_to_last",
    "VertexGroup": "lock_weight",
    "ShapeKey": "select lock_shape",
    "Mesh": """total_vert_sel total_edge_sel total_face_sel uv_layer_clone uv_layer_clone_index uv_layer_stencil
        uv_layer_stencil_index use_mirror_x use_mirror_y use_mirror_z use_mirror_topology use_mirror_vertex_groups
        use_paint_mask use_paint_mask_vertex use_paint_bone_selection vertex_paint_masks""",
    "MeshVertex": "select hide",
    "MeshEdge": "select hide",
    "MeshPolygon": "select hide",
    "MeshUVLoopLayer": "active_clone pin vertex_selection edge_selection",
    "MeshUVLoop": "select select_edge pin_uv",
    "BezierSplinePoint": "select_control_point select_left_handle select_right_handle hide",
    "SplinePoint": "select hide",
    "LatticePoint": "select",
    "Material": "texture_paint_images texture_paint_slots paint_active_slot paint_clone_slot",
    "NodeTree": "view_center active_input active_output annotation grease_pencil",
    "Node": """select hide location location_absolute width width_hidden height dimensions parent color
        use_custom_color show_options show_preview show_texture panel_states""",
    "NodeSocket": "select hide is_icon_visible show_expanded display_shape",
    "NodeLink": "is_hidden",
    "NodeFrame": "text",
    "Camera": "background_images",
    "Collection": "hide_select color_tag",
    "Screen": "areas",
    "Scene": """tool_settings cursor transform_orientation_slots keying_sets keying_sets_all annotation grease_pencil
        active_clip show_subframe show_keys_from_selected_only lock_frame_selection_to_range time_jump_unit
        time_jump_delta""",
}

# These control playback in the window. A job sets the frame itself, and a clip's range comes from keys or markers.
PLAYBACK = {
    "Scene": """frame_current frame_subframe frame_float frame_current_final frame_start frame_end frame_step
        use_preview_range frame_preview_start frame_preview_end playback_loop_mode sync_mode is_nla_tweakmode
        use_audio use_audio_scrub""",
    "ImageUser": "frame_current",
}

# Only a render reads these. Opening a file turns Simplify and Time Stretching off.
RENDERING = {
    "Scene": """world render eevee cycles cycles_curves hydra display view_settings display_settings safe_areas
        sequence_editor sequencer_colorspace_settings node_tree compositing_node_group grease_pencil_settings
        use_stamp_note""",
    "Object": "cycles",
    "Mesh": "cycles",
    "Material": "cycles",
    "Image": "render_slots",
    "ShaderNodeScript": "filepath",
    "ShaderNodeTexIES": "filepath",
}

# Blender keeps these for its own bookkeeping.
BOOKKEEPING = {
    "ID": """session_uid is_evaluated original users use_fake_user use_extra_user is_runtime_data tag preview
        asset_data library is_library_indirect library_weak_reference override_library""",
    "AnimData": """action_slot_handle last_slot_identifier action_suitable_slots action_tweak_storage
        action_slot_handle_tweak_storage""",
    "NlaStrip": "action_suitable_slots",
    "Modifier": "execution_time persistent_uid",
    "Attribute": "storage_type",
    "ImagePackedFile": "filepath",
    "Text": "filepath is_dirty is_modified",
}

# Blender works these out from properties that do count, or from a file whose content counts. Many follow the playhead.
DERIVED = {
    "Object": "matrix_world matrix_local matrix_basis dimensions bound_box",
    "PoseBone": "matrix matrix_basis matrix_channel head tail length is_in_ik_chain bone parent child",
    "Bone": "children head_local tail_local",
    "Constraint": "error_location error_rotation",
    "DecimateModifier": "face_count",
    "Keyframe": "co_ui",
    "Key": "user",
    "ShapeKey": "points",
    "Mesh": """vertex_normals polygon_normals corner_normals loop_triangles loop_triangle_polygons vertex_colors
        sculpt_vertex_colors vertex_layers_float vertex_layers_int vertex_layers_string polygon_layers_float
        polygon_layers_int polygon_layers_string""",
    "MeshVertex": "index normal undeformed_co",
    "MeshEdge": "index is_loose",
    "MeshLoop": "index normal tangent bitangent bitangent_sign",
    "MeshPolygon": "index vertices normal center area",
    "MeshUVLoopLayer": "uv",
    "ByteColorAttributeValue": "color_srgb",
    "FloatColorAttributeValue": "color_srgb",
    "Node": """internal_links bl_label bl_description bl_icon bl_width_default bl_width_min bl_width_max
        bl_height_default bl_height_min bl_height_max""",
    "Collection": "all_objects",
    "Image": """filepath_raw packed_file pixels file_format size resolution depth channels is_float has_data is_dirty
        frame_duration bindcode""",
    "UDIMTile": "size channels",
    "MovieClip": "size frame_duration fps",
    "Sound": "samplerate channels",
    "Volume": "grids",
}

# These do matter, and reach the cache's keys by another way.
COUNTED_ELSEWHERE = {
    # The survey reads the scene's objects, markers and units. A rigid body makes the whole file count.
    "Scene": "objects collection view_layers timeline_markers unit_settings rigidbody_world",
    # A fingerprint reads these faster by itself.
    "MeshVertex": "groups",
    "ShapeKey": "data",
    # Their modifiers make the whole file count, and the model is exported with simulations off.
    "ParticleSystem": "particles child_particles",
    "PointCache": "filepath point_caches",
    "FluidDomainSettings": "density_grid velocity_grid flame_grid color_grid heat_grid temperature_grid",
}

TABLES = (INTERFACE, PLAYBACK, RENDERING, BOOKKEEPING, DERIVED, COUNTED_ELSEWHERE, versions.ALSO_ATTRIBUTES)

# These say which item of a list is highlighted.
OF_ANY_LIST = frozenset({"active", "active_index"})

# These mesh attributes hold selection, hiding, UV pins and sculpt masks.
ATTRIBUTE = re.compile(r"\.(select_|hide_|uv_select_|sculpt_|vs\.|es\.|pn\.).*")


def properties_of(type_name: str) -> list[str]:
    return [name for table in TABLES for name in table.get(type_name, "").split()]
