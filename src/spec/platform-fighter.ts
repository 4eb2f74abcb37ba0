import { defineSpec } from "./define-spec.js";
import { PLATFORM_FIGHTER_RULES } from "./platform-fighter-rules.js";
import type { StateSpec, WindowSpec } from "./schema.js";

const INVULNERABLE = ["invulnerable"];
const MOVED_SAFELY = ["invulnerable", "movedByCode"];
const ROOTED = ["forceRooted"];

const loop: StateSpec = { play: "loop" };
const pose: StateSpec = { play: "pose", frames: 1 };
const attack: StateSpec = { play: "tail" };
const free = (...next: string[]): StateSpec => ({ play: "free", next });
const exact = (frames: number, ...next: string[]): StateSpec => ({ play: "exact", frames, next });
const tail = (windows: WindowSpec[], ...next: string[]): StateSpec => ({ play: "tail", windows, next });

const item = (startup: number, recovery: number): StateSpec => tail([{ startup }, { active: 1 }, { recovery }]);

const flinch = (frames: number): StateSpec => ({
  play: "stretch",
  frames,
  stretch: { to: "hitstun", clipShare: 0.5 },
  next: ["Idle"],
});

const strongHitstun: StateSpec = {
  play: "stretch",
  stretch: { to: "hitstun" },
  lasts: { min: 31 },
  next: ["Tumble"],
  onLanding: ["KnockdownStart", "TechGround", "TechRollForward", "TechRollBackward"],
};

const floorRoll = (vulnerable: number): StateSpec =>
  tail([{ stationary: 6, flags: INVULNERABLE }, { moving: 14, flags: MOVED_SAFELY }, { vulnerable }], "Idle");

const ledgeClimb = (vulnerable: number): StateSpec => ({
  play: "exact",
  windows: [{ startup: 15, flags: INVULNERABLE }, { moving: 15, flags: MOVED_SAFELY }, { vulnerable }],
  next: ["Idle"],
  scenery: "ledge",
});

const roll = tail([{ startup: 3 }, { active: 16, flags: MOVED_SAFELY }, { recovery: 13 }], "Idle");

const grab = (startup: number, recovery: number): StateSpec => ({
  ...tail([{ startup }, { active: 2 }, { recovery }]),
  when: { tetherGrab: { defaultWindows: true } },
});

const pummel: StateSpec = { ...attack, next: [{ state: "Grab", frame: 73 }] };

const frameData = defineSpec({
  name: "platform-fighter",
  fps: 60,
  synonyms: { backwards: "backward", back: "backward", fwd: "forward" },
  values: {
    dashFrames: { type: "frames" },
    runTurnFrames: { type: "frames" },
    wallCling: { type: "flag" },
    tetherGrab: { type: "flag" },
    grabHand: { type: "choice", choices: ["right", "left"] },
    grabBone: { type: "bone", required: true },
    ecb: { type: "size" },
    trapVolume: { type: "size" },
  },
  hitReactions: [
    { state: "FlinchLight", maxFrames: 15, grounded: true },
    { state: "FlinchHeavy", maxFrames: 30, grounded: true },
    { state: "HitstunLight", maxFrames: 15 },
    { state: "HitstunMedium", maxFrames: 30 },
    { state: "HitstunBounce", direction: "down", grounded: true },
    { state: "HitstunDown", direction: "down" },
    { state: "HitstunUp", direction: "up" },
    { state: "HitstunHeavy" },
  ],
  fidgets: { during: "Idle", afterFrames: 600, states: ["Fidget1", "Fidget2"] },
  states: {
    AirDodge: {
      ...tail(
        [{ startup: 2 }, { active: 16, flags: INVULNERABLE }, { stall: 10, flags: ["noGravity"] }, { fall: 10 }],
        "Fall",
      ),
      onLanding: ["WaveLand"],
    },
    Crouch: loop,
    CrouchStand: exact(6, "Idle"),
    CrouchStart: exact(6, "Crouch"),
    Dash: { play: "stretch", framesFrom: "dashFrames", stretch: { to: "frames" }, next: ["Run", "DashStop"] },
    DashStop: { ...exact(16, "Idle"), actionable: 6 },
    Dead: { play: "none", flags: ["invisible"] },
    DoubleJump: free("Fall"),
    DoubleJumpBackward: { ...free("Fall"), fallback: "DoubleJump" },
    Fall: loop,
    FallStart: free("Fall"),
    Fidget1: free("Idle"),
    Fidget2: free("Idle"),
    FlinchLight: flinch(24),
    FlinchHeavy: flinch(46),
    FullHop: { ...free("Fall"), clip: "Jump" },
    FullHopBackward: { ...free("Fall"), clip: "Jump_Backward", fallback: "FullHop" },
    GetupNeutral: tail([{ invulnerable: 22, flags: INVULNERABLE }, { vulnerable: 8 }], "Idle"),
    GetupRollBackward: floorRoll(16),
    GetupRollForward: floorRoll(16),
    Grabbed: { play: "exact", windows: [{ enter: 20 }, { hold: 100 }] },
    GrabbedEscape: { ...free("Idle"), actionable: 30 },
    GrabbedEscapeJump: { ...free("Fall"), actionable: 30 },
    GrabbedHurt: { ...exact(20), next: [{ state: "Grabbed", frame: 40 }] },
    HitstunBounce: strongHitstun,
    HitstunBounceLight: { ...free("Tumble"), fallback: "HitstunUp", lasts: { min: 31, max: 59 } },
    HitstunDown: strongHitstun,
    HitstunHeavy: strongHitstun,
    HitstunLand: flinch(24),
    HitstunLandLight: flinch(12),
    HitstunLight: {
      play: "stretch",
      stretch: { to: "hitstun" },
      lasts: { max: 15 },
      next: ["Fall"],
      onLanding: ["HitstunLandLight"],
    },
    HitstunMedium: {
      play: "stretch",
      stretch: { to: "hitstun" },
      lasts: { min: 16, max: 30 },
      next: ["Fall"],
      onLanding: ["HitstunLand", "HitstunLandLight"],
    },
    HitstunUp: strongHitstun,
    Idle: loop,
    ItemPickup: item(1, 5),
    ItemThrowDash: item(3, 17),
    ItemThrowDown: item(6, 12),
    ItemThrowDownHard: item(6, 12),
    ItemThrowForward: item(6, 12),
    ItemThrowForwardHard: item(6, 12),
    ItemThrowUp: item(6, 12),
    ItemThrowUpHard: item(6, 12),
    ItemToss: item(6, 12),
    JumpSquat: exact(4, "FullHop", "ShortHop"),
    Knockdown: loop,
    KnockdownHurt: exact(14, "Knockdown"),
    KnockdownStart: free("Knockdown"),
    Land: { ...free("Idle", "Crouch"), actionable: 5 },
    LandingLag: { play: "stretch", stretch: { to: "landingLag", times: 2 }, next: ["Idle"] },
    LedgeGrab: { ...exact(7, "LedgeHang"), scenery: "ledge" },
    LedgeHang: { ...loop, scenery: "ledge" },
    LedgeJump: free("Fall"),
    LedgeJumpStart: { ...exact(14, "LedgeJump"), scenery: "ledge" },
    LedgeRoll: ledgeClimb(18),
    LedgeSlip: { ...free("Tumble"), actionable: 6 },
    LedgeStand: ledgeClimb(5),
    // The source's windows come to 33 frames and its length to 35. Both are kept.
    Parry: { ...tail([{ startup: 5 }, { active: 8 }, { recovery: 20 }], "Idle"), frames: 35 },
    ParryFall: { ...loop, leadIn: 5, onLanding: ["ParryStun"] },
    ParryStun: { ...free("Idle"), lasts: { min: 40, max: 100 } },
    PlatDrop: { ...free("Fall"), actionable: 3 },
    Respawn: { ...free(), fallback: "Idle" },
    RollBackward: roll,
    RollForward: { ...roll, startsBackward: true },
    Run: loop,
    RunStop: { ...free("Idle"), actionable: 6 },
    RunTurn: {
      play: "stretch",
      framesFrom: "runTurnFrames",
      stretch: { to: "frames" },
      next: ["Run"],
      startsBackward: true,
    },
    Shield: loop,
    ShieldBreak: { ...pose, next: ["HitstunBounce"] },
    ShieldRelease: { ...free("Idle"), actionable: 12 },
    ShieldStart: exact(4, "Shield"),
    ShieldStun: free("Shield"),
    ShortHop: { ...free("Fall"), clip: "Jump_Short", fallback: "FullHop" },
    ShortHopBackward: { ...free("Fall"), clip: "Jump_Short_Backward", fallback: "ShortHop" },
    SpotDodge: tail([{ startup: 1 }, { active: 17, flags: INVULNERABLE }, { recovery: 10 }], "Idle"),
    TechCeiling: exact(27, "Fall"),
    TechGround: tail([{ invulnerable: 20, flags: INVULNERABLE }, { vulnerable: 6 }], "Idle"),
    TechRollBackward: floorRoll(20),
    TechRollForward: floorRoll(20),
    TechWall: free("Fall"),
    Teeter: { ...loop, scenery: "edge" },
    TeeterStart: { ...free("Teeter"), scenery: "edge" },
    Tumble: loop,
    Walk: loop,
    WalkStop: exact(6, "Idle"),
    WalkTurn: { ...exact(10, "Walk", "Idle"), startsBackward: true },
    WallBounce: { ...free("Tumble"), lasts: { min: 25, max: 50 }, scenery: "wall" },
    WallJump: { ...free("Fall"), scenery: "wall" },
    WallJumpSquat: { ...exact(5, "WallJump"), when: { wallCling: { frames: 60 } } },
    WaveLand: { ...free("Idle"), actionable: 8 },

    Intro: attack,
    Grab: { ...grab(8, 26), conditionalWindows: [{ hold: 60 }, { release: 32 }] },
    DashGrab: grab(9, 27),
    PivotGrab: { ...grab(9, 30), startsBackward: true },
    Pummel: pummel,
    PummelSpecial: pummel,
    GetupAttack: {
      ...attack,
      iasa: 50,
      flags: ROOTED,
      flagUntil: { flag: "intangible", window: "active", which: "last" },
    },
    GetupSpecial: { ...attack, flags: ROOTED },
    LedgeAttack: {
      ...attack,
      iasa: 55,
      flags: ROOTED,
      cues: { releaseLedge: 30 },
      scenery: "ledge",
      flagUntil: { flag: "intangible", window: "active", which: "first" },
    },
    LedgeSpecial: { ...attack, flags: ROOTED, scenery: "ledge" },

    ThrownChestFirst: free(),
    ThrownBackFirst: free(),
    ThrownStumbleForward: free(),
    ThrownGrabbedLand: free(),
    ThrownSpin: free(),
    ThrownPulledForward: free(),
    ThrownLaunchedUpward: free("HitstunUp"),
    ThrownSlamFront: free(),
    ThrownSlamBack: { ...free(), fallback: "KnockdownStart" },
    ThrownGroundedResist: free(),
    ThrownAerialResist: free(),
    ThrownGroundedHurt: free(),
    ThrownAerialHurt: free(),
    ThrownSlamHurt: free(),
    ThrownBubbled: pose,
    ThrownWrapped: pose,
    ThrownCubed: pose,
  },
});

/** The states of a platform fighter, after the Rivals of Aether 2 workshop's list. See docs/platform-fighter.md. */
export const platformFighter = defineSpec({
  extends: frameData,
  states: Object.fromEntries(Object.entries(PLATFORM_FIGHTER_RULES).map(([state, rules]) => [state, { rules }])),
});
