/**
 * The platform-fighter states, written out from the session's list and apart from the preset.
 * Columns: state, play, frames, first actionable frame, next states, windows as lengths.
 */
const TABLE = `
AirDodge            | tail    | 38  | 39  | Fall | startup 2, active 16, stall 10, fall 10
Crouch              | loop
CrouchStand         | exact   | 6   | 7   | Idle
CrouchStart         | exact   | 6   | 7   | Crouch
Dash                | stretch | 14  |     | Run DashStop
DashStop            | exact   | 16  | 6   | Idle
Dead                | none
DoubleJump          | free    |     |     | Fall
DoubleJumpBackward  | free    |     |     | Fall
Fall                | loop
FallStart           | free    |     |     | Fall
Fidget1             | free    |     |     | Idle
Fidget2             | free    |     |     | Idle
FlinchLight         | stretch | 24  |     | Idle
FlinchHeavy         | stretch | 46  |     | Idle
FullHop             | free    |     |     | Fall
FullHopBackward     | free    |     |     | Fall
GetupNeutral        | tail    | 30  | 31  | Idle | invulnerable 22, vulnerable 8
GetupRollBackward   | tail    | 36  | 37  | Idle | stationary 6, moving 14, vulnerable 16
GetupRollForward    | tail    | 36  | 37  | Idle | stationary 6, moving 14, vulnerable 16
Grabbed             | exact   | 120 | 121 |      | enter 20, hold 100
GrabbedEscape       | free    |     | 30  | Idle
GrabbedEscapeJump   | free    |     | 30  | Fall
GrabbedHurt         | exact   | 20  | 21  | Grabbed@40
HitstunBounce       | stretch |     |     | Tumble
HitstunBounceLight  | free    |     |     | Tumble
HitstunDown         | stretch |     |     | Tumble
HitstunHeavy        | stretch |     |     | Tumble
HitstunLand         | stretch | 24  |     | Idle
HitstunLandLight    | stretch | 12  |     | Idle
HitstunLight        | stretch |     |     | Fall
HitstunMedium       | stretch |     |     | Fall
HitstunUp           | stretch |     |     | Tumble
Idle                | loop
ItemPickup          | tail    | 7   | 8   |      | startup 1, active 1, recovery 5
ItemThrowDash       | tail    | 21  | 22  |      | startup 3, active 1, recovery 17
ItemThrowDown       | tail    | 19  | 20  |      | startup 6, active 1, recovery 12
ItemThrowDownHard   | tail    | 19  | 20  |      | startup 6, active 1, recovery 12
ItemThrowForward    | tail    | 19  | 20  |      | startup 6, active 1, recovery 12
ItemThrowForwardHard| tail    | 19  | 20  |      | startup 6, active 1, recovery 12
ItemThrowUp         | tail    | 19  | 20  |      | startup 6, active 1, recovery 12
ItemThrowUpHard     | tail    | 19  | 20  |      | startup 6, active 1, recovery 12
ItemToss            | tail    | 19  | 20  |      | startup 6, active 1, recovery 12
JumpSquat           | exact   | 4   | 5   | FullHop ShortHop
Knockdown           | loop
KnockdownHurt       | exact   | 14  | 15  | Knockdown
KnockdownStart      | free    |     |     | Knockdown
Land                | free    |     | 5   | Idle Crouch
LandingLag          | stretch |     |     | Idle
LedgeGrab           | exact   | 7   | 8   | LedgeHang
LedgeHang           | loop
LedgeJump           | free    |     |     | Fall
LedgeJumpStart      | exact   | 14  | 15  | LedgeJump
LedgeRoll           | exact   | 48  | 49  | Idle | startup 15, moving 15, vulnerable 18
LedgeSlip           | free    |     | 6   | Tumble
LedgeStand          | exact   | 35  | 36  | Idle | startup 15, moving 15, vulnerable 5
Parry               | tail    | 35  | 36  | Idle | startup 5, active 8, recovery 20
ParryFall           | loop
ParryStun           | free    |     |     | Idle
PlatDrop            | free    |     | 3   | Fall
Respawn             | free
RollBackward        | tail    | 32  | 33  | Idle | startup 3, active 16, recovery 13
RollForward         | tail    | 32  | 33  | Idle | startup 3, active 16, recovery 13
Run                 | loop
RunStop             | free    |     | 6   | Idle
RunTurn             | stretch | 20  |     | Run
Shield              | loop
ShieldBreak         | pose    | 1   |     | HitstunBounce
ShieldRelease       | free    |     | 12  | Idle
ShieldStart         | exact   | 4   | 5   | Shield
ShieldStun          | free    |     |     | Shield
ShortHop            | free    |     |     | Fall
ShortHopBackward    | free    |     |     | Fall
SpotDodge           | tail    | 28  | 29  | Idle | startup 1, active 17, recovery 10
TechCeiling         | exact   | 27  | 28  | Fall
TechGround          | tail    | 26  | 27  | Idle | invulnerable 20, vulnerable 6
TechRollBackward    | tail    | 40  | 41  | Idle | stationary 6, moving 14, vulnerable 20
TechRollForward     | tail    | 40  | 41  | Idle | stationary 6, moving 14, vulnerable 20
TechWall            | free    |     |     | Fall
Teeter              | loop
TeeterStart         | free    |     |     | Teeter
Tumble              | loop
Walk                | loop
WalkStop            | exact   | 6   | 7   | Idle
WalkTurn            | exact   | 10  | 11  | Walk Idle
WallBounce          | free    |     |     | Tumble
WallJump            | free    |     |     | Fall
WallJumpSquat       | exact   | 5   | 6   | WallJump
WaveLand            | free    |     | 8   | Idle
Grab                | tail    | 36  | 37  |      | startup 8, active 2, recovery 26, hold 60, release 32
DashGrab            | tail    | 38  | 39  |      | startup 9, active 2, recovery 27
PivotGrab           | tail    | 41  | 42  |      | startup 9, active 2, recovery 30
ThrownChestFirst    | free
ThrownBackFirst     | free
ThrownStumbleForward| free
ThrownGrabbedLand   | free
ThrownSpin          | free
ThrownPulledForward | free
ThrownLaunchedUpward| free    |     |     | HitstunUp
ThrownSlamFront     | free
ThrownSlamBack      | free
ThrownGroundedResist| free
ThrownAerialResist  | free
ThrownGroundedHurt  | free
ThrownAerialHurt    | free
ThrownSlamHurt      | free
ThrownBubbled       | pose    | 1
ThrownWrapped       | pose    | 1
ThrownCubed         | pose    | 1
`;

/** For a character whose dash is 14 frames long, and whose run turn is 20. */
export const FIGHTER_STATES = TABLE.trim()
  .split("\n")
  .map((row) => {
    const [name, play, frames, actionable, next = "", lengths] = row.split("|").map((cell) => cell.trim());
    let last = 0;
    const windows = lengths?.split(", ").map((window) => {
      const [name, length] = window.split(" ");
      const first = last + 1;
      last += Number(length);
      return { name, first, last };
    });
    return {
      name,
      play,
      frames: Number(frames) || undefined,
      actionable: Number(actionable) || undefined,
      next,
      windows,
    };
  });
