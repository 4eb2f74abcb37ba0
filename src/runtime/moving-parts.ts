/** One property of one node, some of a mesh's morph weights, or one value of a material. */
export interface Channel {
  path: string;
  node: number;
  /** Where a pose has its numbers, and how many. */
  offset: number;
  count: number;
  /** Nothing lies between two of its values, so a blend takes that of the stronger pose. */
  isSwitch?: boolean;
}

/** Some of a pose's numbers or quaternions. */
export interface Columns {
  offsets: Int32Array;
  /** Where each is read, from the start of the two rows that are blended. For whole poses, these are the offsets. */
  columns: Int32Array;
}

/** Where the moving parts of some poses are. Everything else stays as it is, and needs no work. */
export class MovingParts {
  /** The offset of each number that is not a rotation's, and the node that it belongs to. */
  readonly numbers: Int32Array;
  readonly numberNodes: Int32Array;
  /** How many of those numbers blend in a straight line. The switches follow them. */
  readonly blendedCount: number;
  /** For each of those numbers, 1 if it is a scale, which an additive pose multiplies. */
  readonly isScale: Uint8Array;
  readonly rotations: Columns;
  readonly rotationNodes: Int32Array;
  readonly #channels: readonly Channel[];

  /**
   * `noDifference` is an additive pose that changes nothing when it is added, and must not be written. `spare` is a pose
   * to work in, which holds nothing between calls.
   */
  constructor(
    channels: readonly Channel[],
    readonly noDifference: Float32Array,
    readonly spare = noDifference.slice(),
  ) {
    const turns = channels.filter(({ path }) => path === "rotation");
    const numbers = channels
      .filter(({ path }) => path !== "rotation")
      .sort((a, b) => Number(a.isSwitch ?? false) - Number(b.isSwitch ?? false))
      .flatMap((channel) => Array.from({ length: channel.count }, (_, k) => ({ channel, at: channel.offset + k })));
    const offsets = Int32Array.from(turns, ({ offset }) => offset);
    this.numbers = Int32Array.from(numbers, ({ at }) => at);
    this.numberNodes = Int32Array.from(numbers, ({ channel }) => channel.node);
    this.blendedCount = numbers.filter(({ channel }) => !channel.isSwitch).length;
    this.isScale = Uint8Array.from(numbers, ({ channel }) => Number(channel.path === "scale"));
    this.rotations = { offsets, columns: offsets };
    this.rotationNodes = Int32Array.from(turns, ({ node }) => node);
    this.#channels = channels;
  }

  only(keeps: (channel: Channel) => boolean): MovingParts {
    return new MovingParts(this.#channels.filter(keeps), this.noDifference, this.spare);
  }
}
