import { allocate } from "@/lib/model/allocate";

export const PieceFlag = {
  known: 1,
  /** Left out of a decode that skips special tokens. */
  special: 2,
  /** Added on top of the learned vocabulary, as special tokens and `<think>` are. */
  added: 4,
  /** A SentencePiece `<0xNN>` token. */
  byteFallback: 8,
} as const;

export interface Piece {
  bytes: Uint8Array;
  flags: number;
}

export interface Vocabulary {
  piece(id: number): Piece | undefined;
}

/** Every token's bytes in one buffer. Token `id` lies between `offsets[id]` and `offsets[id + 1]`. */
export class PieceTable implements Vocabulary {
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

  /** The bytes of `ids[from..to)`, end to end. */
  join(ids: ArrayLike<number>, from: number, to: number): Uint8Array {
    const { bytes, offsets } = this;
    let length = 0;
    for (let index = from; index < to; index++) {
      const id = ids[index] ?? 0;
      length += (offsets[id + 1] ?? 0) - (offsets[id] ?? 0);
    }
    const joined = allocate(Uint8Array, length);
    let filled = 0;
    for (let index = from; index < to; index++) {
      const id = ids[index] ?? 0;
      for (let at = offsets[id] ?? 0, end = offsets[id + 1] ?? 0; at < end; at++) joined[filled++] = bytes[at] ?? 0;
    }
    return joined;
  }
}
