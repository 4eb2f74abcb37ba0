# A projectile is no fighter, so it has states of its own in place of the project's spec.
spec: none

states:
  Fly: { play: loop } # Its hitbox is the empty HIT_blades, in the .blend file.

attacks:
  Burst:
    windows: [{ startup: 2 }, { active: 6 }, { recovery: 10 }]
    hitboxes:
      blast: { bone: Shuriken, radius: 0.5, data: { damage: 6 } } # In a prop, `bone` names an object.
