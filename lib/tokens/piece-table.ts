export const PieceFlag = {
  known: 1,
  /** Left out of a decode that skips special tokens. */
  special: 2,
  /** Added on top of the learned vocabulary, as special tokens and `<think>` are. */
  added: 4,
  /** A SentencePiece `<0xNN>` token. */
  byteFallback: 8,
} as const;

/** How many bytes `join` copies for a token that has no more. */
const AT_ONCE = 16;

export interface Piece {
  bytes: Uint8Array;
  flags: number;
}

export interface Vocabulary {
  piece(id: number): Piece | undefined;
}

/** Every token's bytes in one buffer. Token `id` lies between `offsets[id]` and `offsets[id + 1]`. */
export class PieceTable implements Vocabulary {
  private view?: DataView;

  constructor(
    readonly bytes: Uint8Array,
    readonly offsets: Uint32Array,
    readonly flags: Uint8Array,
    /** `library` when joining the pieces is not quite what the tokenizer's own decoder gives. */
    readonly decoding: "join" | "join-and-strip" | "library",
  ) {}

  get size(): number {
    return this.flags.length;
  }

  flagsOf(id: number): number {
    return this.flags[id] ?? 0;
  }

  piece(id: number): Piece | undefined {
    const flags = this.flagsOf(id);
    return flags ? { bytes: this.bytes.subarray(this.offsets[id], this.offsets[id + 1]), flags } : undefined;
  }

  /** The bytes of `ids[from..to)`, end to end. They last only until the next call. */
  join(ids: ArrayLike<number>, from: number, to: number): Uint8Array {
    const { bytes, offsets } = this;
    this.view ??= new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const { view } = this;
    // In local variables, as the loop would otherwise look each up again for every token.
    const lastWhole = bytes.length - AT_ONCE;
    let [target, room, filled] = [joined, joined.byteLength - AT_ONCE, 0];
    for (let index = from; index < to; index++) {
      const id = ids[index] ?? 0;
      const start = offsets[id] ?? 0;
      const length = (offsets[id + 1] ?? start) - start;
      if (filled + length > room) {
        target = joined = grown(joined, 2 * (filled + length + AT_ONCE));
        room = target.byteLength - AT_ONCE;
      }
      // Indexing does this for every token. Most are short, and copying 16 bytes regardless saves a loop over them.
      if (length <= AT_ONCE && start <= lastWhole) {
        target.setInt32(filled, view.getInt32(start, true), true);
        target.setInt32(filled + 4, view.getInt32(start + 4, true), true);
        target.setInt32(filled + 8, view.getInt32(start + 8, true), true);
        target.setInt32(filled + 12, view.getInt32(start + 12, true), true);
      } else for (let at = 0; at < length; at++) target.setUint8(filled + at, view.getUint8(start + at));
      filled += length;
    }
    return new Uint8Array(joined.buffer, 0, filled);
  }
}

let joined = new DataView(new ArrayBuffer(0));

function grown(view: DataView, bytes: number) {
  const larger = new Uint8Array(bytes);
  larger.set(new Uint8Array(view.buffer));
  return new DataView(larger.buffer);
}
