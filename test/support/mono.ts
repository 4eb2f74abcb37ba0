import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { type Character, Player } from "../../src/runtime/index.js";
import { REPO } from "./blender.js";
import { tool } from "./machine.js";

export const HAS_MONO = Boolean(tool("mcs") && tool("mono"));

/** Compiles the files as C# 4, with any warning an error, and gives the lines that the program prints. */
export async function runCSharp(cwd: string, files: string[]): Promise<string[]> {
  await execa("mcs", ["-warnaserror", "-warn:4", "-langversion:4", "-out:program.exe", ...files], { cwd });
  return (await execa("mono", ["program.exe"], { cwd })).stdout.split(/\r?\n/);
}

/** A program that prints the C# answers, in the form of `answersOf`. */
export const ANSWERS_PROGRAM = readFileSync(join(REPO, "test/support/Answers.cs"), "utf8");

/** The runtime's answers for the first 70 frames of every state, at three lengths, on the ground and in the air. */
export function answersOf(character: Character): string[] {
  const { states, clips } = character.data;
  const lines: string[] = [];
  for (const state of [...new Set([...Object.keys(states), ...Object.keys(clips)])].sort()) {
    // A player in such a window is never actionable, and C# has no player.
    const hasConditional = states[state]?.windows?.some(({ flags }) => flags?.includes("conditional"));
    for (const [length, airborne] of [
      [0, false],
      [7, true],
      [45, false],
    ] as const) {
      for (let frame = 1; frame <= 70; frame++) {
        const events: string[] = [];
        const player = new Player(character, { onEvent: (name, argument) => events.push(`${name}:${argument ?? ""}`) });
        player.airborne = airborne;
        player.play(state, { length, frame });
        const answers = [
          character.windowAt(state, frame)?.name,
          character.hasFlag(state, frame, "invulnerable"),
          hasConditional ? character.isActionable(state, frame) : player.actionable,
          player.clip,
          Math.floor(player.clipFrame * 1e6),
          events,
        ];
        lines.push([character.id, state, length, frame, ...answers].join("|"));
      }
    }
  }
  return lines;
}
