"""Builds small materials for tests, on every Blender version. It shares no code with the product."""

import bpy
from kit import add_action, add_object, parent_to_bone

RED, GREEN, BLUE, WHITE = (1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1), (1, 1, 1, 1)


class Material:
    def __init__(self, item, name="Skin", is_blended=False):
        self.data = bpy.data.materials.new(name)
        self.data.use_nodes = True
        self.data.blend_method = "BLEND" if is_blended else "OPAQUE"
        self.tree = self.data.node_tree
        self.bsdf = self.tree.nodes["Principled BSDF"]
        self.emission = self.bsdf.inputs.get("Emission Color") or self.bsdf.inputs["Emission"]
        item.data.materials.append(self.data)

    def node(self, kind, *inputs, tree=None, **settings):
        """Each of `inputs` is a node, an output or a value. None leaves an input as it is."""
        node = (tree or self.tree).nodes.new(f"ShaderNode{kind}")
        for name, value in settings.items():
            setattr(node, name, value)
        for value, socket in zip(inputs, [socket for socket in node.inputs if socket.enabled], strict=False):
            self.feed(socket, value)
        return node

    def feed(self, socket, value):
        socket = self.bsdf.inputs[socket] if isinstance(socket, str) else socket
        if isinstance(value, bpy.types.Node):
            value = next(output for output in value.outputs if output.enabled)
        if isinstance(value, bpy.types.NodeSocket):
            socket.id_data.links.new(value, socket)
        elif value is not None:
            socket.default_value = value

    def show(self, shader):
        self.feed(self.tree.nodes["Material Output"].inputs["Surface"], shader)

    def uv(self):
        return self.node("TexCoord").outputs["UV"]

    def picture(self, vector=None, colors=(RED, GREEN, BLUE, WHITE), is_data=False, tree=None):
        """Eight pixels square, in four quarters: bottom left, bottom right, top left and top right."""
        image = bpy.data.images.new("Picture", 8, 8, alpha=True, is_data=is_data)
        image.pixels = [part for y in range(8) for x in range(8) for part in colors[y // 4 * 2 + x // 4]]
        image.pack()
        return self.node("TexImage", vector, tree=tree, image=image)

    def ramp(self, factor, first, last, tree=None):
        node = self.node("ValToRGB", factor, tree=tree)
        node.color_ramp.elements[0].color, node.color_ramp.elements[1].color = first, last
        return node

    def group(self, build, *inputs):
        """A group node with colour inputs and one output. `build` takes its tree and its inputs."""
        tree = bpy.data.node_groups.new("Group", "ShaderNodeTree")
        start, end = tree.nodes.new("NodeGroupInput"), tree.nodes.new("NodeGroupOutput")

        def add_socket(side, kind):
            if hasattr(tree, "interface"):
                tree.interface.new_socket(side, in_out=side, socket_type=kind)
            else:
                getattr(tree, f"{side.lower()}s").new(kind, side)

        for _ in inputs:
            add_socket("INPUT", "NodeSocketColor")
        result = build(tree, *start.outputs[: len(inputs)])
        add_socket("OUTPUT", "NodeSocketShader" if result.outputs[0].type == "SHADER" else "NodeSocketColor")
        self.feed(end.inputs[0], result)
        return self.node("Group", *inputs, node_tree=tree)


def key_socket(socket, name, keys, interpolation="LINEAR"):
    return add_action(socket.id_data, name, {socket.path_from_id("default_value"): keys}, interpolation)


def add_card(rig, name="Card", cells=6, bone="hand"):
    """A square metre of quads in the XY plane, whose UVs are its X and Y."""
    points = [(x / cells, y / cells, 0) for y in range(cells + 1) for x in range(cells + 1)]
    starts = [y * (cells + 1) + x for y in range(cells) for x in range(cells)]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points, [], [(at, at + 1, at + cells + 2, at + cells + 1) for at in starts])
    for loop, item in zip(mesh.loops, mesh.uv_layers.new(name="UVMap").data, strict=True):
        item.uv = points[loop.vertex_index][:2]
    card = add_object(name, mesh)
    parent_to_bone(card, rig, bone)
    return card
