# The attacks' windows and events are pose markers on their actions.

clips:
  Idle: { loop: true }
  IdleHigh: { loop: true }
  Block: { loop: true }
  Parry: { loop: true }
  WalkForward: &gait { loop: true, rootMotion: extract, footsteps: true }
  WalkBack: *gait
  WalkLeft: *gait
  RunForward: *gait
  RunBack: *gait
  RunLeft: *gait
  Stagger: { rootMotion: extract }
  HitFront: { additive: first }
  HitBack: { additive: first }
  HitLeft: { additive: first }
  HitRight: { additive: first }
  Lean: { additive: { clip: Idle, frame: 1 } }

masks: { upper: upperBody, hit: hitReaction }

sockets:
  blade: blade_middle
  tip: blade_tip
  shield: shield_boss
  chest: target_front
  back: target_rear
  shoulder: target_high
  thigh: target_low

limbs:
  swordArm: { from: upper_arm.R, to: hand.R }
  shieldArm: { from: upper_arm.L, to: hand.L }

controller:
  parameters:
    left: { type: float, smoothSeconds: 0.25 } # metres a second, as the knight faces
    forward: { type: float, smoothSeconds: 0.25 }
    speed: { type: float, smoothSeconds: 0.25 }
    stance: int
    skill: { type: float, default: 1 } # from a novice at 0 to a master at 1
    damage: float
    blocking: bool
    attack: trigger
    stab: { type: trigger, bufferSeconds: 0.2 }
    cast: { type: trigger, bufferSeconds: 0.2 }
    blocked: { type: trigger, bufferSeconds: 0.1 }
    hurt: { type: trigger, bufferSeconds: 0.1 }

  damageTiers: { by: damage, light: 5, normal: 10, hard: 20, dramatic: 40 }

  layers:
    legs:
      states:
        Move:
          blend: freeformDirectional
          by: [left, forward]
          sync: feet
          motions:
            - at: [0, 0]
              blend: choice
              by: stance
              motions: [{ at: 0, clip: Idle }, { at: 1, clip: IdleHigh }]
            - { at: [0, 1.2], clip: WalkForward }
            - { at: [0, 3.6], clip: RunForward }
            - { at: [0, -0.9], clip: WalkBack }
            - { at: [0, -2.4], clip: RunBack }
            - { at: [0.72, 0], clip: WalkLeft }
            - { at: [2.1, 0], clip: RunLeft }
            - { at: [-0.72, 0], clip: WalkLeft, mirror: true }
            - { at: [-2.1, 0], clip: RunLeft, mirror: true }

    arms:
      mask: upper
      wholeBody: { by: speed, from: 0.6, to: 0 } # the legs join in as the knight stops
      any: [{ to: Ready, when: hurt, seconds: 0.1 }]
      combos: [{ on: attack, chain: [Slash, Backhand, Chop], seconds: 0.08 }]
      states:
        Ready:
          transitions:
            - { to: Guard, when: blocking, seconds: 0.1 }
            - { to: Stab, when: stab, seconds: 0.08 }
            - { to: Cast, when: cast }
        Slash:
          blend: 1d
          by: skill
          motions: [{ at: 0, clip: SlashWild }, { at: 1, clip: Slash }]
          postures: &lean { Lean: { by: speed, from: 1, to: 3.6 } }
          transitions: &done [{ to: Ready, exitTime: 0.8, seconds: 0.2 }]
        Backhand: { clip: Backhand, postures: *lean, transitions: *done }
        Chop: { clip: Chop, postures: *lean, transitions: *done }
        Stab: { clip: Stab, postures: *lean, transitions: *done }
        Cast:
          blend: choice
          by: skill
          motions: [{ at: 0, clip: Cast }, { at: 0.5, clip: CastQuick }]
          transitions: *done
        Guard: # a novice hides behind the shield, and a master parries
          blend: choice
          by: skill
          motions: [{ at: 0, clip: Block }, { at: 0.5, clip: Parry }]
          transitions:
            - &jolt { to: Jolt, when: blocked, seconds: 0.05 }
            - { to: Ready, when: not blocking }
        Jolt:
          blend: choice
          by: skill
          motions:
            - { at: 0, tiers: { ineffective: BlockJolt, hard: BlockBreak } }
            - { at: 0.5, clip: ParryJolt }
          transitions: [*jolt, { to: Guard, seconds: 0.1 }]

    reaction:
      any: [{ to: Hurt, when: hurt, inertial: true, seconds: 0.15 }]
      states:
        Unhurt: {}
        Hurt:
          tiers: { ineffective: Shrug, light: Flinch, normal: Wince, hard: Stagger, dramatic: Collapse }
          transitions: [{ to: Unhurt, exitTime: 0.85, seconds: 0.2 }]

  hits: { front: HitFront, back: HitBack, left: HitLeft, right: HitRight, mask: hit, pelvis: 0.8 }
  feet: {}
  lookAt: {}
  reaches:
    block: { limb: shieldArm, socket: shield, range: { disc: 0.25 } }
  connections:
    clash: { clip: Slash, limb: swordArm, socket: blade, to: blade, withinMetres: 0.6 }
    cleave: { clip: Chop, limb: swordArm, socket: tip, to: [shoulder, chest, thigh], withinMetres: 0.6 }
    backstab: { clip: Stab, limb: swordArm, socket: tip, to: back, side: back, withinMetres: 0.6 }
