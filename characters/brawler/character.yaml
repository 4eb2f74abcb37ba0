# Optional settings for one character. Frames count from 1, at 60 a second; lengths are in metres.

values:
  dashFrames: 14 # Dash is stretched to this length
  runTurnFrames: 20 # and RunTurn to this one
  grabHand: right # decides which way RunTurn must turn
  grabBone: grab # a thrown character's origin follows this bone
  wallCling: false
  ecb: { width: 0.6, height: 1.5 } # the collision box: walls are half its width away, ceilings at its top
  trapVolume: { width: 1.4, height: 1.4 } # the single thrown poses, such as ThrownBubbled, must fit in this

# Where the brawler can be hit. A hurtbox runs along its bone, unless `to` or `shape` says otherwise.
hurtboxes:
  body: { bone: hips, to: [0, 0.28, 0], radius: 0.18 }
  head: { bone: head, offset: [0, 0.17, 0], shape: sphere, radius: 0.24 }
  upper_arm.L: { bone: upper_arm.L, radius: 0.08 }
  upper_arm.R: { bone: upper_arm.R, radius: 0.08 }
  forearm.L: { bone: forearm.L, to: [0, 0.33, 0], radius: 0.09 } # with the glove
  forearm.R: { bone: forearm.R, to: [0, 0.33, 0], radius: 0.09 }
  thigh.L: { bone: thigh.L, radius: 0.1 }
  thigh.R: { bone: thigh.R, radius: 0.1 }
  shin.L: { bone: shin.L, radius: 0.09 }
  shin.R: { bone: shin.R, radius: 0.09 }
  foot.L: { bone: foot.L, radius: 0.08 }
  foot.R: { bone: foot.R, radius: 0.08 }

states:
  # A dodge has no hurtboxes while it is active. `&dodge` names the setting, and `*dodge` repeats it.
  SpotDodge: &dodge { hurtboxes: { "*": { off: true, during: active } } }
  AirDodge: *dodge
  RollForward: *dodge
  RollBackward: *dodge

  # The three grabs take their windows from the state spec.
  Grab: &grab
    hitboxes: { grab: { bone: hand.R, offset: [0, 0.1, 0], radius: 0.2, data: { damage: 0, grabs: true } } }
  DashGrab: *grab
  PivotGrab: *grab

# Windows follow one another from frame 1, and each number is a length in frames.
# `iasa` is the first frame on which the player may interrupt.
# A hitbox is on during the active windows. Its `data` is the game's own: here, the launch's angle is in degrees,
# and its speed is in metres a second.
attacks:
  Jab:
    windows: [{ startup: 3 }, { active: 2 }, { recovery: 12 }]
    iasa: 15
    hitboxes:
      fist: { bone: hand.L, offset: [0, 0.1, 0], radius: 0.15, data: { damage: 3, angle: 30, speed: 1.5 } }
    cancels: [{ during: [5, 14], into: [ForwardTilt, UpStrong], when: hit }]

  NeutralAir:
    windows: [{ startup: 5 }, { active: 13 }, { recovery: 14 }]
    iasa: 30
    landing: NeutralAir_Land # plays instead of LandingLag
    landingLag: 6
    hitboxes: # The kick is strong at first, and hits once.
      early: { bone: foot.L, radius: 0.2, during: [6, 9], group: kick, data: { damage: 9, angle: 40, speed: 5 } }
      late: { bone: foot.L, radius: 0.16, during: [10, 18], group: kick, data: { damage: 5, angle: 40, speed: 3 } }

  # The spec sets IASA for these two: frame 50, and frame 55.
  GetupAttack:
    windows: [{ startup: 16 }, { active: 8 }, { recovery: 28 }]
    hitboxes: &sweep { leg: { bone: shin.L, shape: capsule, radius: 0.18, data: { damage: 6, angle: 50, speed: 4 } } }
  LedgeAttack: { windows: [{ startup: 23 }, { active: 5 }, { recovery: 28 }], hitboxes: *sweep }

  LedgeSpecial:
    windows: [{ startup: 24 }, { active: 6 }, { recovery: 30 }]
    iasa: 57
    hitboxes:
      fist: { bone: hand.R, offset: [0, 0.1, 0], radius: 0.2, data: { damage: 8, angle: 80, speed: 6 } }

  # The windows of these, and of Intro, are pose markers on their actions.
  ForwardTilt:
    hitboxes:
      fist: { bone: hand.R, offset: [0, 0.1, 0], radius: 0.18, data: { damage: 9, angle: 35, speed: 5 } }
  UpStrong:
    hitboxes:
      fist: { bone: hand.R, offset: [0, 0.1, 0], radius: 0.24, data: { damage: 15, angle: 85, speed: 7.5 } }
  GetupSpecial:
    hitboxes:
      left: { bone: hand.L, radius: 0.25, group: burst, data: { damage: 7, angle: 45, speed: 5 } }
      right: { bone: hand.R, radius: 0.25, group: burst, data: { damage: 7, angle: 135, speed: 5 } }
  Pummel: { hitboxes: { fist: { bone: hand.L, offset: [0, 0.1, 0], radius: 0.15, data: { damage: 2 } } } }
  PummelSpecial: { hitboxes: { head: { bone: head, offset: [0, 0.17, 0], radius: 0.26, data: { damage: 4 } } } }
  ThrowForward:
    hitboxes:
      hurl: { bone: hand.R, offset: [0, 0.1, 0], radius: 0.2, data: { damage: 7, angle: 40, speed: 6 } }
