import { EventEmitter, once } from "node:events";
import { existsSync } from "node:fs";
import pLimit from "p-limit";
import { sha256 } from "../../../cache/digest.js";
import { displayPath } from "../../../config/paths.js";
import type { Project } from "../../../config/project.js";
import { readSettingsFiles, settingsChain } from "../../../config/settings-files.js";
import { ClipwrightError } from "../../../diagnostics/failure.js";
import type { CharacterData } from "../../../format/character-data.js";
import type { Edit, EditReply, EditRequest, Tuning } from "../../../format/tuning.js";
import { OutputFolder } from "../../../output/publish/output-folder.js";
import { findCharacters, settingsPaths } from "../../../pipeline/sources/discovery/discover.js";
import type { BuildEvent } from "../../../session/events.js";
import { editRequestSchema } from "./edit-schema.js";
import { Editing } from "./editing.js";
import { editEvent } from "./event-edits.js";
import { anchorsOf, editHitbox } from "./hitbox-edits.js";
import { outdated, Refusal } from "./refusal.js";
import { changedOnDisk, readIfThere, SettingsHistory } from "./settings-history.js";
import { editActionable, editCancel, editClip, editWindow } from "./timing-edits.js";

/** A character's settings as they are on disk now. */
interface Opened {
  project: Project;
  id: string;
  name: string;
  bytes: Buffer | undefined;
  revision: string;
  history: SettingsHistory;
}

/** The reply does not wait for ever on a watch whose config has broken meanwhile. */
const LONGEST_BUILD_MS = 120_000;

/** Makes the page's edits in the settings of a watch's characters, one at a time. */
export class Tuner {
  readonly #histories = new Map<string, SettingsHistory>();
  readonly #building = new Set<string>();
  readonly #outcomes = new EventEmitter();
  readonly #inTurn = pLimit(1);

  /** `paths` are the characters that the watch was given. */
  constructor(
    private readonly project: () => Project | undefined,
    private readonly paths: readonly string[],
  ) {}

  hear(event: BuildEvent): void {
    if (event.event === "progress") this.#building.add(event.character);
    if (event.event !== "built" && event.event !== "failed" && event.event !== "removed") return;
    this.#building.delete(event.character);
    this.#outcomes.emit(`of ${event.character}`);
  }

  /** It throws if the character cannot be edited, with a message that says why. */
  async describe(id: string): Promise<Tuning> {
    const opened = await this.#open(id);
    const { name, revision, bytes, history } = opened;
    // Broken settings have no anchors, and their last edit can still be undone.
    const anchors = await begin(opened).then(anchorsOf, () => ({}));
    return { file: name, revision, canUndo: history.canStep(bytes, -1), canRedo: history.canStep(bytes, 1), anchors };
  }

  edit(body: unknown): Promise<EditReply> {
    const { data: request } = editRequestSchema.safeParse(body);
    if (!request) return Promise.resolve({ refuses: "That is not an edit. Load the page again." });
    return this.#inTurn(() => this.#make(request)).catch((thrown) => {
      if (thrown instanceof Refusal) return { refuses: thrown.message };
      if (!(thrown instanceof ClipwrightError)) throw thrown;
      return { refuses: `${thrown.diagnostics[0].message} ${thrown.diagnostics[0].fix}` };
    });
  }

  async #make({ character: id, revision, edit, isConfirmed }: EditRequest): Promise<EditReply> {
    // An edit names things by their place in the data file, which a build under way may change.
    if (this.#building.has(id)) await this.#nextOutcome(id);
    const opened = await this.#open(id);
    const { project, bytes, history } = opened;
    if (opened.revision !== revision) throw changedOnDisk(opened.name);
    let isChanged = true;
    if ("state" in edit || "clip" in edit) {
      const editing = await begin(opened);
      apply(editing, edit);
      const edited = editing.finish();
      if (editing.consequences.length > 0 && !isConfirmed) return { asks: editing.consequences };
      isChanged = !edited.equals(bytes ?? Buffer.alloc(0));
      if (isChanged) await history.write(bytes, edited);
    } else await history.step(bytes, edit.kind === "undo" ? -1 : 1);
    if (isChanged) await this.#nextOutcome(id);
    const entry = (await new OutputFolder(project.outDir).entries()).get(id);
    return { tuning: await this.describe(id), built: entry?.stale ? undefined : entry?.data.sha256 };
  }

  async #nextOutcome(id: string): Promise<void> {
    await once(this.#outcomes, `of ${id}`, { signal: AbortSignal.timeout(LONGEST_BUILD_MS) }).catch(() => {});
  }

  /** The path comes from the watch's own list of characters, and never from the request. */
  async #open(id: string): Promise<Opened> {
    const project = this.project();
    const character = project && findCharacters(project, this.paths).characters.find((each) => each.id === id);
    if (!project || !character) throw new Refusal(`This watch does not build ${id}, so it cannot be edited here.`);
    const paths = settingsPaths(project, character);
    const path = paths.find(existsSync) ?? paths.at(0);
    if (!path) throw new Refusal(`${id} has no folder for a character.yaml. Move its file into a folder called ${id}.`);
    const name = displayPath(project.root, path);
    const bytes = await readIfThere(path);
    const shared = (await settingsChain(project, bytes && path)).filter((each) => each !== path);
    const revision = sha256(
      ...[bytes, ...(await Promise.all(shared.map(readIfThere)))].map((each) => sha256(each ?? "")),
    );
    const history = this.#histories.get(path) ?? new SettingsHistory(path, name);
    this.#histories.set(path, history);
    return { project, id, name, bytes, revision, history };
  }
}

async function begin({ project, id, name, bytes, history: { path } }: Opened): Promise<Editing> {
  const output = new OutputFolder(project.outDir);
  const entry = (await output.entries()).get(id);
  if (!entry || entry.stale) throw new Refusal(`${id} did not build. Mend that first, or undo the last edit.`);
  const text = await output.read(entry.data);
  if (!text) throw outdated();
  const shared = bytes ? (await readSettingsFiles(project, path)).slice(0, -1) : [];
  return new Editing(project, { shared, own: { path, name, bytes } }, JSON.parse(text.toString()) as CharacterData);
}

function apply(editing: Editing, edit: Edit): void {
  if (edit.kind === "window") editWindow(editing, edit);
  else if (edit.kind === "actionable") editActionable(editing, edit);
  else if (edit.kind === "cancel") editCancel(editing, edit);
  else if (edit.kind === "clip") editClip(editing, edit);
  else if (edit.kind === "event") editEvent(editing, edit);
  else editHitbox(editing, edit);
}
