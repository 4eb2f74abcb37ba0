import type { Character, Names } from "../../runtime/character.js";
import { checkPlace, type Place } from "../../runtime/place.js";
import { Route } from "./route.js";
import { type TimelineTrack, Track } from "./track.js";

export interface ActorOptions<Own extends Names = Names> {
  character: Character<Own>;
  /** The tracks apply in order, each over those before it. */
  tracks: readonly TimelineTrack<NoInfer<Own>>[];
  /** Where the actor stands at time 0. Default: all 0. */
  origin?: Partial<Place>;
  /** What shows below the tracks, such as a controller. Its pose is read at each update, and never written. */
  over?: { readonly pose: Float32Array };
}

/** A character's part in a timeline. */
export class Actor {
  /** Where the actor stands at time 0. The game may change this, to play the scene somewhere else. */
  readonly origin: Place;
  /** Where root motion has taken the actor. */
  readonly place: Place;
  readonly #options: ActorOptions;
  readonly #originLabel: string;
  #built: ActorBuild;

  /** @internal */
  constructor(
    readonly name: string,
    options: ActorOptions,
  ) {
    const { x = 0, y = 0, z = 0, yaw = 0 } = options.origin ?? {};
    this.origin = { x, y, z, yaw };
    this.#originLabel = `The origin of ${name}`;
    this.checkOrigin();
    this.place = { x, y, z, yaw };
    this.#options = options;
    this.#built = this.#build();
  }

  /** The pose that the last update or seek made. A rebuild replaces this array. */
  get pose(): Float32Array {
    if (this.#built.poses && this.#built.revision === this.#options.character.revision) return this.#built.poses.shown;
    return this.#options.character.createPose();
  }

  /** @internal */
  get tracks(): readonly Track[] {
    return this.#built.tracks;
  }

  /** @internal */
  checkOrigin(): void {
    checkPlace(this.#originLabel, this.origin);
  }

  /** @internal Switches to a rebuild of the character, and returns whether there was one. */
  refresh(): boolean {
    if (this.#built.revision === this.#options.character.revision) return false;
    this.#built = this.#build(this.#built.tracks);
    return true;
  }

  /** @internal Poses and places the actor for the time in `clock[0]`. */
  show(clock: Float64Array): void {
    const { place, origin } = this;
    const { tracks, holding, route, poses } = this.#built;
    const { character, over } = this.#options;
    place.x = origin.x;
    place.y = origin.y;
    place.z = origin.z;
    place.yaw = origin.yaw;
    route.follow(clock, place);
    if (!poses) return;
    const { shown, ofTrack, ofClip } = poses;
    const below = over ? over.pose : character.bundle.rest;
    if (below.length !== shown.length)
      throw new RangeError(`The pose that ${this.name} plays over is not one of this build of ${character.id}.`);
    shown.set(below);
    for (let k = 0; k < tracks.length; k++) tracks[k].apply(clock, tracks[k] === holding, shown, ofTrack, ofClip);
  }

  #build(earlier?: readonly Track[]): ActorBuild {
    const { character, over } = this.#options;
    const tracks = this.#options.tracks.map((track, index) => new Track(character, track, earlier?.[index]));
    const holding = over || tracks[0]?.isAdditive ? undefined : tracks[0];
    return {
      revision: character.revision,
      tracks,
      holding,
      route: new Route(tracks, holding, character.data.fps),
      poses: character.contents.bundle && {
        shown: character.createPose(),
        ofTrack: character.createPose(),
        ofClip: character.createPose(),
      },
    };
  }
}

/** The parts that belong to one build of the character. */
interface ActorBuild {
  revision: number;
  tracks: Track[];
  /** The track that has nothing below it. It holds its poses, so that the rest pose never shows. */
  holding: Track | undefined;
  route: Route;
  /** Absent for a character that was loaded without its bundle. */
  poses?: Record<"shown" | "ofTrack" | "ofClip", Float32Array>;
}
