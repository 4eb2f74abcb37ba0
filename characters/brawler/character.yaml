# Optional settings for one character. Frames count from 1, at 60 a second; lengths are in metres.

values:
  dashFrames: 14 # Dash is stretched to this length
  runTurnFrames: 20 # and RunTurn to this one
  grabHand: right # decides which way RunTurn must turn
  grabBone: grab # a thrown character's origin follows this bone
  wallCling: false
  ecb: { width: 0.6, height: 1.5 } # the collision box: walls are half its width away, ceilings at its top
  trapVolume: { width: 1.4, height: 1.4 } # the single thrown poses, such as ThrownBubbled, must fit in this

# Windows follow one another from frame 1, and each number is a length in frames.
# `iasa` is the first frame on which the player may interrupt.
#
# ForwardTilt, UpStrong, ThrowForward, both pummels, GetupSpecial and Intro are not here: their frame
# data is in pose markers on their actions. The three grabs take theirs from the state spec.
attacks:
  Jab: { windows: [{ startup: 3 }, { active: 2 }, { recovery: 12 }], iasa: 15 }

  NeutralAir:
    windows: [{ startup: 5 }, { active: 13 }, { recovery: 14 }]
    iasa: 30
    landing: NeutralAir_Land # plays instead of LandingLag
    landingLag: 6

  # The spec sets IASA for these two: frame 50, and frame 55.
  GetupAttack: { windows: [{ startup: 16 }, { active: 8 }, { recovery: 28 }] }
  LedgeAttack: { windows: [{ startup: 23 }, { active: 5 }, { recovery: 28 }] }

  LedgeSpecial: { windows: [{ startup: 24 }, { active: 6 }, { recovery: 30 }], iasa: 57 }
