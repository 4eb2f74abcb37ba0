import type { Decoder } from "../format/accessor-reader.js";
import type { CharacterData } from "../format/character-data.js";
import { type CharacterEntry, MANIFEST_NAME, type Manifest } from "../format/manifest.js";
import type { Pack } from "../format/pack.js";
import type { Change } from "../format/preview-status.js";
import { Bundle } from "./bundle.js";
import { Character, type Contents, type Names } from "./character.js";
import { RuntimeError, unknownName } from "./errors.js";
import { listenForChanges } from "./feed.js";
import { LoadedPack } from "./loaded-pack.js";
import { damaged, parseManifest, parseVersioned, trusting } from "./parsing.js";
import { absoluteUrl, type Reader, Source } from "./source.js";

export interface LibraryOptions {
  /** For the compact profile: `MeshoptDecoder` from meshoptimizer or three.js. */
  meshoptDecoder?: Decoder;
  /**
   * Called when a character's last build failed, so that its files are from an earlier build. Default: a console
   * warning.
   */
  onStale?(id: string): void;
  /** Loads all of a character's packs along with it. Default: each waits for `loadPack`. */
  allPacks?: boolean;
}

export interface FollowOptions {
  /** The address that the watch prints. Default: the manifest's own server. */
  server?: string | URL;
  /** Called with the ids of the loaded characters that a rebuild has replaced. */
  onReload?(ids: string[]): void;
  /** Called when the server cannot be reached, or a rebuild cannot be read. Default: a console warning. */
  onError?(error: Error): void;
}

// A build replaces a character's files one by one and its manifest last, so a failed read is tried again.
const RETRY_PAUSES_MS = [25, 100, 400];

/** Opens a manifest, by its URL or through a reader. `Characters` is the generated type, if there is one. */
export async function openLibrary<Characters extends Record<string, Names> = Record<string, Names>>(
  from: string | URL | Reader,
  options: LibraryOptions = {},
): Promise<Library<Characters>> {
  const source = new Source(from);
  return new Library(source, options, await readManifest(source));
}

/** The characters of one manifest. Each is loaded once, and shared. */
export class Library<Characters extends Record<string, Names> = Record<string, Names>> {
  readonly #source: Source;
  readonly #options: LibraryOptions;
  readonly #loaded = new Map<string, Promise<Character>>();
  /** By their hashes, so that characters that share a pack fetch it once. */
  readonly #packs = new Map<string, Promise<Pack>>();
  #manifest: Manifest;
  #refreshing: Promise<unknown> = Promise.resolve();

  /** @internal */
  constructor(source: Source, options: LibraryOptions, manifest: Manifest) {
    this.#source = source;
    this.#options = options;
    this.#manifest = manifest;
  }

  get ids(): (keyof Characters & string)[] {
    return Object.keys(this.#manifest.characters);
  }

  load<Id extends keyof Characters & string>(id: Id): Promise<Character<Characters[Id]>> {
    return this.#load(id, true) as Promise<Character<Characters[Id]>>;
  }

  /**
   * Loads a character without its .glb, as for a server. The character plays states and gives root motion, but no
   * poses.
   */
  loadFrameData<Id extends keyof Characters & string>(id: Id): Promise<Character<Characters[Id]>> {
    return this.#load(id, false) as Promise<Character<Characters[Id]>>;
  }

  /** Reads the manifest again, and swaps what was rebuilt into the loaded characters. Returns their ids. */
  refresh(): Promise<string[]> {
    return this.#inTurn(() => this.#refresh());
  }

  /**
   * Starts hot reload. The library refreshes whenever `clipwright watch` publishes, even after the watch is restarted.
   * Returns a function that stops following.
   */
  follow({ server, onReload, onError = warn }: FollowOptions = {}): () => void {
    const address = server ?? this.#source.url;
    if (address === undefined) throw new RangeError("A library with a reader needs the watch's address as server.");
    const stopper = new AbortController();
    const onChange = ({ event }: Change): void => {
      if (event === "building") return;
      this.refresh().then((ids) => ids.length > 0 && onReload?.(ids), onError);
    };
    const onLost = (cause: unknown): void => {
      const message = `No change feed at ${address}. Is clipwright watch running, with this page in preview.origins?`;
      onError(new RuntimeError("unreadable", message, { cause }));
    };
    void listenForChanges(absoluteUrl(address), stopper.signal, onChange, onLost);
    return () => stopper.abort();
  }

  #inTurn<Result>(change: () => Promise<Result>): Promise<Result> {
    const changed = this.#refreshing.then(change);
    this.#refreshing = changed.catch(() => {});
    return changed;
  }

  async #refresh(): Promise<string[]> {
    this.#manifest = await readManifest(this.#source);
    const listed = Object.values(this.#manifest.characters).flatMap(({ packs = {} }) => Object.values(packs));
    for (const hash of this.#packs.keys()) if (!listed.some(({ sha256 }) => sha256 === hash)) this.#packs.delete(hash);
    const swapped = new Set<string>();
    for (const loading of [...this.#loaded.values()]) {
      const character = await loading.catch(() => undefined);
      // A character that is gone from the manifest keeps playing unchanged.
      if (!character || !Object.hasOwn(this.#manifest.characters, character.id)) continue;
      const { contents } = character;
      const entry = this.#entry(character.id);
      if (entry.stale && !contents.entry.stale) this.#reportStale(character.id);
      const changed =
        entry.data.sha256 !== contents.entry.data.sha256 ||
        (contents.bundle && entry.bundle.sha256 !== contents.entry.bundle.sha256);
      if (changed) await character.swap(await this.#read(character.id, contents.bundle !== undefined, contents));
      else contents.entry = entry;
      if (changed) swapped.add(character.id);
    }
    return [...swapped];
  }

  #load(id: string, withBundle: boolean): Promise<Character> {
    const key = `${withBundle} ${id}`;
    const known = this.#loaded.get(key);
    if (known) return known;
    const loading = this.#read(id, withBundle).then((contents) => {
      if (contents.entry.stale) this.#reportStale(id);
      return trusting(contents.entry.data.path, () => new Character(id, contents));
    });
    this.#loaded.set(key, loading);
    loading.catch(() => this.#loaded.delete(key));
    return loading;
  }

  async #read(id: string, withBundle: boolean, before?: Contents): Promise<Contents> {
    const { meshoptDecoder, allPacks } = this.#options;
    for (let tries = 0; ; tries++) {
      const entry = this.#entry(id);
      try {
        const sameBundle = before?.entry.bundle.sha256 === entry.bundle.sha256;
        const [text, glb] = await Promise.all([
          this.#source.checked(entry.data),
          withBundle && !sameBundle ? this.#source.checked(entry.bundle) : undefined,
        ]);
        const data = parseVersioned<CharacterData>(text, entry.data.path);
        await (glb && meshoptDecoder?.ready);
        const wanted = withBundle ? trusting(entry.data.path, () => packsToKeep(data, before, allPacks)) : [];
        const packs = wanted.map(async (name) => [name, await this.#pack(entry, name)] as const);
        return {
          entry,
          data,
          packs: new Map(await Promise.all(packs)),
          loadPack: (character, name) => this.#loadPack(character, name),
          bundle: glb
            ? trusting(entry.bundle.path, () => new Bundle(glb, entry.bundle.path, meshoptDecoder))
            : before?.bundle,
        };
      } catch (thrown) {
        const mayPass = thrown instanceof RuntimeError && (thrown.code === "hash" || thrown.code === "unreadable");
        if (!mayPass || tries === RETRY_PAUSES_MS.length) throw thrown;
        await new Promise((resolve) => setTimeout(resolve, RETRY_PAUSES_MS[tries]));
        this.#manifest = await readManifest(this.#source);
      }
    }
  }

  async #loadPack(character: Character, name: string): Promise<void> {
    const add = async ({ entry, packs }: Contents): Promise<void> => {
      if (entry.packs?.[name]) packs.set(name, await this.#pack(entry, name));
    };
    // A rebuild removes the old pack, and the new one fits only the new bundle.
    await add(character.contents).catch(async (thrown) => {
      const { contents } = character;
      await this.refresh().catch(() => {});
      if (character.contents === contents) throw thrown;
    });
    // A refresh that began meanwhile does not know of the pack, so the pack is added again after it.
    await this.#inTurn(() => add(character.contents));
  }

  #pack({ packs = {} }: CharacterEntry, name: string): Promise<Pack> {
    const file = packs[name];
    if (!file) throw damaged(this.#source.locate(MANIFEST_NAME));
    const reading =
      this.#packs.get(file.sha256) ??
      this.#source
        .checked(file)
        .then((bytes) => trusting(file.path, () => new LoadedPack(bytes, file.path, this.#options.meshoptDecoder)));
    this.#packs.set(file.sha256, reading);
    reading.catch(() => this.#packs.delete(file.sha256));
    return reading;
  }

  #entry(id: string): CharacterEntry {
    if (!Object.hasOwn(this.#manifest.characters, id)) throw unknownName("The manifest", "character", id, this.ids);
    return this.#manifest.characters[id];
  }

  #reportStale(id: string): void {
    if (this.#options.onStale) this.#options.onStale(id);
    else console.warn(`Clipwright: the last build of ${id} failed, so this is an earlier one.`);
  }
}

/** After a rebuild, a pack is loaded if it was before, or if a clip that was loaded has moved into it. */
function packsToKeep({ packs = {}, clips }: CharacterData, before: Contents | undefined, all = false): string[] {
  const wasLoaded = (clip: string): boolean => {
    if (!before || !Object.hasOwn(before.data.clips, clip)) return false;
    const { pack } = before.data.clips[clip];
    return pack === undefined || before.packs.has(pack);
  };
  const movedInto = Object.keys(clips).flatMap((clip) => (wasLoaded(clip) ? (clips[clip].pack ?? []) : []));
  return Object.keys(packs).filter((name) => all || before?.packs.has(name) || movedInto.includes(name));
}

function warn({ message }: Error): void {
  console.warn(`Clipwright: ${message}`);
}

async function readManifest(source: Source): Promise<Manifest> {
  return parseManifest(await source.bytes(MANIFEST_NAME), source.locate(MANIFEST_NAME));
}
