"""Turns hair into thin tubes, whether it is a Curves object or a particle system."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np
from numpy.typing import NDArray

from .geometry import read_array

SIDES = 3
# Blender's radius for a curve that has none.
DEFAULT_RADIUS = 0.005
# The tubes are turned about their strands by this direction, which few strands will lie along.
ACROSS = np.array((0.27, 0.53, 0.8))


class Strands(NamedTuple):
    points: NDArray[Any]
    radii: NDArray[Any]
    # How many points each strand has.
    counts: NDArray[Any]
    material: Any

    def vertices(self) -> NDArray[Any]:
        index = np.arange(len(self.points))
        first = np.repeat(np.cumsum(self.counts) - self.counts, self.counts)
        last = first + np.repeat(self.counts, self.counts) - 1
        along = _unit(self.points[np.minimum(index + 1, last)] - self.points[np.maximum(index - 1, first)])
        side = _unit(np.cross(along, ACROSS))
        angles = np.arange(SIDES)[:, None] * 2 * np.pi / SIDES
        around = side[:, None] * np.cos(angles) + np.cross(along, side)[:, None] * np.sin(angles)
        return (self.points[:, None] + around * self.radii[:, None, None]).reshape(-1, 3)

    def roots(self) -> NDArray[Any]:
        return self.points[np.cumsum(self.counts) - self.counts]

    def to_mesh(self) -> Any:
        rings = np.delete(np.arange(len(self.points)), np.cumsum(self.counts) - 1)[:, None] * SIDES
        own, following = rings + np.arange(SIDES), rings + (np.arange(SIDES) + 1) % SIDES
        faces = np.stack([own, following, following + SIDES, own + SIDES], axis=-1).reshape(-1, 4)
        mesh = bpy.data.meshes.new("Hair")
        mesh.from_pydata(self.vertices().tolist(), [], faces.tolist())
        mesh.polygons.foreach_set("use_smooth", np.ones(len(faces), np.bool_))
        mesh.materials.append(self.material)
        return mesh


def is_hair(modifier: Any) -> bool:
    return modifier.type == "PARTICLE_SYSTEM" and modifier.particle_system.settings.type == "HAIR"


def stop_dynamics(objects: list[Any]) -> None:
    for system in (system for item in objects for system in item.particle_systems if system.use_hair_dynamics):
        system.use_hair_dynamics = False


def curve_strands(curves: Any) -> Strands:
    points = read_array(curves.attributes["position"].data, "vector", 3).reshape(-1, 3)
    stored = curves.attributes.get("radius")
    radii = read_array(stored.data, "value") if stored else np.full(len(points), DEFAULT_RADIUS)
    counts = np.diff(read_array(curves.curve_offset_data, "value", 1, np.int32))
    radii = np.repeat(radii, counts) if stored and stored.domain == "CURVE" else radii
    return Strands(points, radii, counts, next(iter(curves.materials), None))


def combed_systems(evaluated: Any) -> Iterator[Any]:
    """Yields the particle systems that are drawn as strands."""
    systems = (each.particle_system for each in evaluated.modifiers if is_hair(each) and each.show_viewport)
    return (system for system in systems if system.settings.render_type == "PATH" and len(system.particles))


def strand_shape(system: Any) -> tuple[range, int]:
    """Returns the particles that are drawn, and the number of points in each."""
    parents, children = len(system.particles), len(system.child_particles)
    first = parents if children and not system.settings.use_parent_particles else 0
    return range(first, parents + children), 2**system.settings.display_step + 1


def particle_strands(evaluated: Any, system: Any) -> Strands:
    settings = system.settings
    particles, steps = strand_shape(system)
    to_own = evaluated.matrix_world.inverted_safe()
    points = [
        to_own @ system.co_hair(evaluated, particle_no=each, step=step) for each in particles for step in range(steps)
    ]
    radii = np.linspace(settings.root_radius, settings.tip_radius, steps) * settings.radius_scale / 2
    slots = evaluated.material_slots
    material = slots[min(settings.material, len(slots)) - 1].material if slots else None
    return Strands(np.array(points), np.tile(radii, len(particles)), np.full(len(particles), steps), material)


def _unit(vectors: NDArray[Any]) -> NDArray[Any]:
    return vectors / np.maximum(np.sqrt((vectors**2).sum(axis=1, keepdims=True)), 1e-12)
