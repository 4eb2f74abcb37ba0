import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { stampOf, stampsOf } from "../../blender/file-stamp.js";
import { digestOf, sha256 } from "../../cache/digest.js";
import { judge } from "../../checks/levels.js";
import { displayPath } from "../../config/paths.js";
import { warning } from "../../diagnostics/diagnostic.js";
import { type CharacterEntry, filesOf, MANIFEST_NAME } from "../../format/manifest.js";
import type { Roster } from "../../pipeline/sources/discovery/discover.js";
import type { BuildSession } from "../../session/build-session.js";
import { goneFrom } from "../../session/roster.js";
import { removeGone } from "../build.js";
import { PAUSE_SECONDS, Repairs } from "./repairs.js";
import type { WatchedCharacter } from "./watched-character.js";
import { writeAccessTo } from "./write-access.js";

/** Finds output that differs from what the watch wrote. A file is read only when its stamp has changed. */
export class WatchedOutput {
  readonly #repairs = new Repairs(() => this.#warn());
  /** Keyed by path. A digest that was taken while the stamp was `fresh` is taken again once the stamp is older. */
  readonly #digests = new Map<string, { stamp: string; fresh: boolean; digest: string }>();
  /** The state of the generated files when they were last checked. */
  #generated?: { stamps: string; deniedAccess?: string };

  constructor(readonly session: BuildSession) {}

  noteSave({ character }: WatchedCharacter): void {
    this.#repairs.forget(`character ${character.id}`);
  }

  /** Records the digests of the files that a build has just written, so that they need not be read back. */
  noteBuilt({ published }: WatchedCharacter): void {
    for (const { path, sha256: digest } of published ? filesOf(published) : []) {
      const { stamp, fresh } = stampOf(this.#pathOf(path));
      if (this.#digests.get(path)?.stamp !== stamp) this.#digests.set(path, { stamp, fresh, digest });
    }
  }

  /** `listed` is what the manifest has for the character. */
  async needsRebuild(watched: WatchedCharacter, listed: CharacterEntry | undefined): Promise<boolean> {
    return this.#repairs.isDue(`character ${watched.character.id}`, await this.#difference(watched, listed));
  }

  /** Removes the output of deleted characters, if something has put that output back. */
  async removeStrays(roster: Roster): Promise<void> {
    const strays = goneFrom(roster, await this.session.publisher.entries());
    if (this.#repairs.isDue("strays", strays.join("/") || undefined)) await removeGone(this.session, roster);
  }

  /** Throws each failure only once. It tries again when the manifest, a file or the access to a file has changed. */
  async repairGeneratedCode(): Promise<void> {
    const { generatedCode, publisher } = this.session;
    const paths = generatedCode.files.map(({ path }) => path);
    if (paths.length === 0) return;
    const stamps = stampsOf([...paths, this.#pathOf(MANIFEST_NAME)]);
    const access = (): string => paths.map(writeAccessTo).join("\0");
    const last = this.#generated;
    if (last?.stamps === stamps && (last.deniedAccess === undefined || last.deniedAccess === access())) return;
    this.#generated = { stamps };
    try {
      await generatedCode.catchUp();
      // Until something is published there is nothing to generate.
      if ((await publisher.entries()).size === 0) return;
      for (const file of generatedCode.files) {
        const text = await file.wrongText();
        if (this.#repairs.isDue(`file ${file.path}`, text && sha256(text))) await file.update();
      }
    } catch (thrown) {
      this.#generated = { stamps, deniedAccess: access() };
      throw thrown;
    }
  }

  async #difference({ published, leftBehind }: WatchedCharacter, listed: CharacterEntry | undefined) {
    // A character that failed has no correct files to compare, but any entry that it has must be marked stale.
    if (!published) return listed && !listed.stale && !isSame(listed, leftBehind) ? digestOf(listed) : undefined;
    const files = filesOf(published);
    const digests: string[] = [];
    for (const { path } of files) digests.push(await this.#digestAt(path));
    const isIntact = isSame(listed, published) && files.every((file, index) => file.sha256 === digests[index]);
    return isIntact ? undefined : digestOf([listed ?? null, digests]);
  }

  /** Returns an empty string if the file cannot be read. */
  async #digestAt(path: string): Promise<string> {
    const { stamp, fresh } = stampOf(this.#pathOf(path));
    if (stamp === "") return "";
    const known = this.#digests.get(path);
    if (known?.stamp === stamp && (fresh || !known.fresh)) return known.digest;
    const digest = await readFile(this.#pathOf(path)).then(sha256, () => "");
    if (digest !== "") this.#digests.set(path, { stamp, fresh, digest });
    return digest;
  }

  #pathOf(path: string): string {
    return join(this.session.project.outDir, path);
  }

  #warn(): void {
    const { project, emit } = this.session;
    const finding = warning(
      "output-contested",
      `Another program keeps changing what this watch writes for ${displayPath(project.root, project.outDir)}. The watch leaves those files as they are for ${PAUSE_SECONDS} s, or until the next save.`,
      "Stop the other watch or tool, or give each its own folder with --out.",
    );
    for (const judged of judge([finding], ({ code }) => project.defaults.checks?.[code], []))
      emit({ event: "diagnostic", ...judged });
  }
}

function isSame(a: CharacterEntry | undefined, b: CharacterEntry | undefined): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
