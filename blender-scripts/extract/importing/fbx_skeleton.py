"""Decides which of an FBX file's nodes are bones.

Blender's importer takes only the nodes that are marked as limbs. It would make an armature object of a Biped's hips,
find no skeleton in one of nulls, and drop the keys of a mesh that hangs from a bone.
"""

from .fbx_tree import NAME_END, FbxTree, Link, child_of, element

LIMBS = (b"LimbNode", b"Limb", b"Root")
STAGING = (b"Camera", b"CameraStereo", b"CameraSwitcher", b"Light")
# The properties that place a node's mesh, and not its children.
OF_THE_MESH = (b"GeometricTranslation", b"GeometricRotation", b"GeometricScaling", b"Visibility")


def find_bones(tree: FbxTree, moved: set[int]) -> set[int]:
    skinned = skinned_meshes(tree)
    nodes = {node for node in tree.all(b"Model") if tree.subtype(node) not in STAGING} - skinned
    meshes = {node for node in nodes if tree.subtype(node) == b"Mesh"}
    limbs = {node for node in nodes if tree.subtype(node) in LIMBS}
    bones = limbs | {node for node in nodes if tree.links_from(node, b"Deformer")}
    if not limbs:
        # A null that moves alone is a camera's target or a marker.
        joints = {
            node for node in moved & nodes if nodes.intersection((*tree.ancestors(node), *tree.child_nodes(node)))
        }
        bones = tree.with_descendants(bones | joints) & nodes - (meshes - bones - moved)
    if bones and not (limbs or skinned):
        # In a prop, what stands still belongs too, such as a door's frame.
        still = meshes - tree.with_descendants(bones)
        bones |= still.union(*map(tree.ancestors, still))

    tops = {top for bone in bones for top in (bone, *tree.ancestors(bone))}
    bones |= tree.with_descendants(tops) & meshes & moved
    above = {node for bone in bones for node in tree.ancestors(bone)}
    return bones | (above & tree.with_descendants(bones | (above & moved)))


def skinned_meshes(tree: FbxTree) -> set[int]:
    skins = [key for key in tree.all(b"Deformer") if tree.subtype(key) == b"Skin" and tree.links_to(key, b"Deformer")]
    geometries = [link.parent for skin in skins for link in tree.links_from(skin, b"Geometry")]
    return {link.parent for geometry in geometries for link in tree.links_from(geometry, b"Model")}


def character_nodes(tree: FbxTree, bones: set[int]) -> set[int]:
    """Finds the nodes whose motion can show: bones, meshes, what they hang from, and what hangs from a bone."""
    shown = bones | {node for node in tree.all(b"Model") if tree.subtype(node) == b"Mesh"}
    nodes = shown | tree.with_descendants(bones) | {above for node in shown for above in tree.ancestors(node)}
    return {node for node in nodes if tree.subtype(node) not in STAGING or tree.child_nodes(node)}


def mark_bones(tree: FbxTree, bones: set[int]) -> dict[int, int]:
    """A bone that is a mesh is split in two. Returns the new node of each such mesh."""
    split = {bone: _split_mesh_from(tree, bone) for bone in sorted(bones) if tree.subtype(bone) == b"Mesh"}
    for bone in bones:
        tree.objects[bone].props[2] = b"LimbNode"
    return split


def remove_staging(tree: FbxTree) -> None:
    """Removes the cameras and lights. One that holds other nodes stays as a null."""
    for attribute in tree.all(b"NodeAttribute"):
        if tree.subtype(attribute) in STAGING:
            tree.remove(attribute)
    for node in tree.all(b"Model"):
        if tree.subtype(node) in STAGING and tree.child_nodes(node):
            tree.objects[node].props[2] = b"Null"
        elif tree.subtype(node) in STAGING:
            tree.remove(node)


def _split_mesh_from(tree: FbxTree, bone: int) -> int:
    stated = child_of(tree.objects[bone], b"Properties70") or element(b"Properties70")
    own = element(b"Properties70", children=[entry for entry in stated.elems if entry.props[0] in OF_THE_MESH])
    stated.elems[:] = [entry for entry in stated.elems if entry.props[0] not in OF_THE_MESH]
    mesh = tree.add(b"Model", f"{tree.name(bone)}_mesh".encode() + NAME_END + b"Model", b"Mesh", [own])
    for link in tree.links_to(bone, b"Geometry", b"Material"):
        tree.unlink(link)
        tree.link(link._replace(parent=mesh))
    tree.link(Link(mesh, bone))
    return mesh
