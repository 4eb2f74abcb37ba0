"""The brawler's shared poses. Clips that meet use the same one, so they meet exactly."""

from .gait import Gait
from .pose import Pose

# On the floor. These share one stance, so the feet do not slide between them.
IDLE = Pose(
    hips=(0, 0, -0.085),
    pelvis=(4, 0, -12),
    torso=(6, 0, -6),
    head=(2, 0, -4),
    hand_l=(0.05, 0.66, -0.24),
    hand_r=(0.1, 0.48, -0.3),
    foot_l=(0.15, 0.17, 0, 0),
    foot_r=(0.16, -0.19, 0, 0),
)
DIP = IDLE.but(hips=(0, -0.01, -0.15), torso=(13, 0, -6), head=(7, 0, -4), hand_l=(0.08, 0.62, -0.33))
TALL = IDLE.but(hips=(0, 0, -0.06), pelvis=(0, 0, -8), torso=(-3, 0, -4), head=(-4, 0, 0))
CROUCH = IDLE.but(
    hips=(0, -0.09, -0.36),
    pelvis=(24, 0, -10),
    torso=(24, 0, -4),
    head=(12, 0, -4),
    hand_l=(0.1, 0.66, -0.2),
    hand_r=(0.18, 0.5, -0.28),
)
SQUAT = CROUCH.but(hips=(0, -0.07, -0.31)).hands(0.35, -0.5, -0.55)
SHIELD = IDLE.but(
    hips=(0, -0.05, -0.17),
    torso=(14, 0, 4),
    head=(22, 0, 0),
    hand_l=(-0.18, 0.6, 0.1),
    hand_r=(-0.15, 0.66, 0.12),
)
CHEER = TALL.but(torso=(-8, 8, 0), head=(-14, 5, -10), hand_l=(0.35, 0.15, -0.55), hand_r=(0.45, 0.15, 0.88))
HOLD = IDLE.but(
    hips=(0, 0.02, -0.11),
    pelvis=(2, 0, 6),
    torso=(2, 0, 16),
    head=(-4, 0, 0),
    hand_l=(0.2, 0.25, -0.4),
    hand_r=(-0.15, 0.85, 0.15),
)

WALKING = Gait(40, 22, 0.02, 0.11, 16, 0.075, 0.014, 6, (0.22, 0.25, -0.62), (0.32, 0.18))
RUNNING = Gait(24, 6, 0.075, 0.3, 50, 0.115, -0.03, 32, (0.2, 0.15, -0.5), (0.52, 0.42))
WALK = WALKING.keys()[1]
RUN = RUNNING.keys()[1]

# In the air. The game moves the character, so the hips stay at about standing height.
FALL = Pose(
    pelvis=(2, 0, -8),
    torso=(6, 0, -4),
    head=(12, 0, 0),
    hand_l=(0.62, 0.45, 0.12),
    hand_r=(0.7, -0.3, 0.08),
    foot_l=(0.14, 0.13, 0.24, 25),
    foot_r=(0.14, -0.13, 0.1, 40),
)
TAKE_OFF = Pose(hips=(0, 0, 0.01), pelvis=(4, 0, -6), head=(-10, 0, 0)).hands(0.3, 0.6, -0.3)
TAKE_OFF = TAKE_OFF.but(foot_l=(0.14, 0.08, 0.07, 25), foot_r=(0.14, -0.12, 0.08, 30))
RISE = Pose(
    hips=(0, 0, 0.03),
    pelvis=(0, 0, 6),
    torso=(-8, 0, 8),
    head=(-18, 0, 0),
    hand_l=(0.35, -0.35, -0.65),
    hand_r=(0.35, 0.4, 0.82),
    foot_l=(0.12, 0.16, 0.38, 30),
    foot_r=(0.11, -0.14, 0.12, 50),
)
TUCK = FALL.but(hips=(0, -0.03, 0.03), torso=(20, 0, 0), foot_l=(0.13, 0.16, 0.4, 20), foot_r=(0.13, 0.02, 0.34, 35))
TUCK = TUCK.hands(0.45, 0.5, -0.3)
# Curled round the pivot, so that it turns like a wheel.
BALL = Pose(hips=(0, -0.24, -0.12), pelvis=(22, 0, 0), torso=(52, 0, 0), head=(100, 0, 0))
BALL = BALL.hands(0.12, 0.12, -0.62).feet(0.13, -0.05, 0.32, 45)
TUMBLE = Pose(
    pelvis=(-14, 0, 0),
    torso=(14, 0, 8),
    head=(10, 0, 0),
    hand_l=(0.6, 0.6, 0.3),
    hand_r=(0.75, 0.35, -0.25),
    foot_l=(0.17, 0.36, 0.25, -10),
    foot_r=(0.17, 0.02, 0.17, 35),
)

# Off its feet.
KNOCKDOWN = Pose(
    hips=(0, 0.15, -0.575),
    pelvis=(-90, 0, 0),
    torso=(4, 0, 0),
    head=(-74, 0, -15),
    hand_l=(0.85, 0.3, -0.18),
    hand_r=(0.85, -0.3, -0.18),
    foot_l=(0.17, 0.58, 0.0, -15),
    foot_r=(0.2, 0.73, -0.01, -60),
)
SIT = Pose(hips=(0, -0.02, -0.56), pelvis=(-30, 0, 0), torso=(34, 0, 0), head=(14, 0, 0))
SIT = SIT.hands(0.45, -0.2, -0.62).but(foot_l=(0.16, 0.36, 0, 0), foot_r=(0.17, 0.3, 0, 0))
PRONE = Pose(hips=(0, -0.15, -0.55), pelvis=(88, 0, 0), torso=(-8, 0, 0), head=(55, 0, 20))
PRONE = PRONE.hands(0.7, 0.55, -0.25).feet(0.18, -0.74, 0.1, 120)
# Held up by the collar, with the feet clear of the floor.
GRABBED = Pose(
    hips=(0, -0.03, 0.05),
    pelvis=(8, 0, 0),
    torso=(-16, 0, 0),
    head=(-16, 0, 8),
    hand_l=(0.1, 0.55, -0.1),
    hand_r=(0.5, 0.1, -0.7),
    foot_l=(0.13, 0.04, 0.16, 35),
    foot_r=(0.13, -0.16, 0.14, 50),
)

# Struck, in the air: in the stomach, on the chin, and from above.
FOLDED = Pose(hips=(0, -0.16, 0.02), pelvis=(10, 0, 0), torso=(42, 0, 0), head=(45, 0, 0)).hands(0.35, 0.85, -0.2)
FOLDED = FOLDED.but(foot_l=(0.15, 0.3, 0.28, 0), foot_r=(0.15, 0.18, 0.14, 20))
ARCHED = Pose(hips=(0, 0.08, 0.02), pelvis=(-10, 0, 0), torso=(-30, 0, 0), head=(-55, 0, 0)).hands(0.7, -0.3, -0.5)
ARCHED = ARCHED.but(foot_l=(0.15, -0.08, 0.08, 50), foot_r=(0.15, -0.24, 0.24, 70))
CRUSHED = TUCK.but(pelvis=(25, 0, 0), torso=(30, 0, 0), head=(60, 0, 0)).hands(0.8, -0.15, 0.5)
