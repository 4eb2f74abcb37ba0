"""Renders frames of the fighter in flat white light: render_fighter.py -- FILE FOLDER SIZE ACTION:FRAME...

The camera is the one that fighter-look.test.ts gives three.js.
"""

import sys

import bpy
from mathutils import Vector


def light_and_frame(scene, size):
    scene.render.engine, scene.render.film_transparent, scene.render.dither_intensity = "CYCLES", True, 0
    scene.render.resolution_x = scene.render.resolution_y = size
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = 64, False, 0.01
    scene.view_settings.view_transform = "Standard"
    scene.world = bpy.data.worlds.new("White")
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (1, 1, 1, 1)
    bpy.data.objects["Ponytail"].modifiers["Cloth"].show_render = False
    for item in bpy.data.objects:
        # The ambient light of three.js casts no shadows.
        item.visible_shadow = item.visible_diffuse = item.visible_glossy = False
    scene.camera = camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(camera)
    camera.data.type, camera.data.ortho_scale, camera.location = "ORTHO", 2.6, (-2, -5, 1)
    camera.rotation_euler = Vector((2, 5, 0)).to_track_quat("-Z", "Y").to_euler()


def play(action):
    trees = [each.node_tree for each in bpy.data.materials if each.node_tree]
    for data in (block.animation_data for block in (*bpy.data.objects, *bpy.data.shape_keys, *trees)):
        if data and data.action:
            slot = action.slots[data.action_slot.identifier]
            data.action = action
            data.action_slot = slot


blend, folder, size, *shots = sys.argv[sys.argv.index("--") + 1 :]
for name, frame in (shot.split(":") for shot in shots):
    # What an action does not key must be as it was saved.
    bpy.ops.wm.open_mainfile(filepath=blend)
    light_and_frame(bpy.context.scene, int(size))
    play(bpy.data.actions[name])
    bpy.context.scene.frame_set(int(frame))
    bpy.context.scene.render.filepath = f"{folder}/{name}-{frame}.png"
    bpy.ops.render.render(write_still=True)
