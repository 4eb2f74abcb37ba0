import type { PoseOfState, Rules } from "./rules.js";

const from = (...poses: PoseOfState[]): Rules => ({ from: poses });
const snaps: Rules = { snaps: true };
const atWall: Rules = { touches: { side: "wall", box: "ecb" } };
const trapped: Rules = { fitsIn: "trapVolume" };

const hitLanding: Rules = { ...snaps, staysNear: "Idle" };
const getupRoll: Rules = { ...from("Knockdown"), inPlace: true, facesForward: "end" };
const techRoll: Rules = { ...snaps, sameOpening: { as: "TechGround", frames: 6 }, inPlace: true, facesForward: "end" };
const roll: Rules = { ...from("Shield"), inPlace: true };
const ledgeClimb: Rules = { ...from("LedgeHang"), endsOnOrigin: true };
const pummel = from({ state: "Grab", frame: 73 });

/**
 * What a platform fighter's motion must do. A clip's last pose is compared with its next states even without a rule
 * here.
 */
export const PLATFORM_FIGHTER_RULES: Record<string, Rules> = {
  CrouchStand: from("Crouch"),
  CrouchStart: from("Idle"),
  Dash: snaps,
  DashStop: from("Dash"),
  FlinchLight: snaps,
  FlinchHeavy: snaps,
  GetupNeutral: from("Knockdown"),
  GetupRollBackward: getupRoll,
  GetupRollForward: getupRoll,
  Grabbed: snaps,
  GrabbedEscape: from("Grabbed"),
  GrabbedEscapeJump: from("Grabbed"),
  GrabbedHurt: snaps,
  HitstunBounce: snaps,
  HitstunBounceLight: snaps,
  HitstunDown: snaps,
  HitstunHeavy: snaps,
  HitstunLand: hitLanding,
  HitstunLandLight: hitLanding,
  HitstunLight: snaps,
  HitstunMedium: snaps,
  HitstunUp: snaps,
  Idle: { facesForward: "start" },
  JumpSquat: { ...snaps, lowestOnFrame: 1 },
  Knockdown: { liesFaceUp: true },
  KnockdownHurt: snaps,
  KnockdownStart: snaps,
  Land: { to: ["Idle"], usualFrames: [20, 30] },
  LedgeHang: { hangsBelowOrigin: true },
  LedgeJump: from({ state: "LedgeJumpStart", frame: "last" }),
  LedgeJumpStart: ledgeClimb,
  LedgeRoll: { ...ledgeClimb, sameOpening: { as: "LedgeStand", frames: 15 } },
  LedgeSlip: { mostlyLimbs: true },
  LedgeStand: ledgeClimb,
  Parry: from("Shield"),
  ParryFall: from("Fall"),
  ParryStun: { asTallAs: "Idle" },
  PlatDrop: { usualFrames: [24, 36] },
  RollBackward: roll,
  RollForward: roll,
  Run: { plantsFeet: true },
  RunStop: { ...from("Run"), usualFrames: [12, 20] },
  RunTurn: { ...from({ state: "RunStop", frame: 1 }), turnsToward: "grabHand", usualFrames: [15, 30] },
  ShieldBreak: { to: [] },
  ShieldRelease: from("Shield"),
  ShieldStart: snaps,
  ShieldStun: { ...snaps, usualFrames: [16, 24] },
  SpotDodge: from("Shield"),
  TechCeiling: { ...snaps, staysAbove: "Fall", touches: { side: "ceiling", box: "ecb" } },
  TechGround: snaps,
  TechRollBackward: techRoll,
  TechRollForward: techRoll,
  TechWall: { ...snaps, ...atWall, staysAbove: "Fall" },
  Tumble: { staysCentred: true },
  Walk: { plantsFeet: true },
  WalkStop: from("Walk"),
  WalkTurn: from("Walk", "Idle"),
  WallBounce: snaps,
  WallJumpSquat: atWall,

  Pummel: pummel,
  PummelSpecial: pummel,
  GetupAttack: { ...from("Knockdown"), usualWindows: { startup: [15, 19] } },
  GetupSpecial: from("Knockdown"),
  LedgeAttack: { ...from("LedgeHang"), usualWindows: { startup: [21, 28] } },
  LedgeSpecial: from("LedgeHang"),

  ThrownSpin: { to: [{ state: "Grabbed", frame: 40 }] },
  ThrownLaunchedUpward: { to: [] },
  ThrownGroundedHurt: snaps,
  ThrownAerialHurt: snaps,
  ThrownSlamHurt: { ...snaps, to: [{ state: "ThrownSlamFront", frame: "last" }] },
  ThrownBubbled: trapped,
  ThrownWrapped: trapped,
  ThrownCubed: trapped,
};
