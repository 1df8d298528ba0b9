import type { TokenIds } from "@/lib/model/experience";
import type { PieceTable } from "./piece-table";

/** Stretches whose bytes are the same in any case, but for the one bit of an ASCII letter. */
const STEADY_TEXT = /(?:\p{ASCII}|[^\p{Cased}\p{Cs}\ufffd])+/gu;
/** The Kelvin sign and the long s, which a search takes for k and s. */
const LOOKALIKES = { k: "\u212a", s: "\u017f" };
/** Each is one bit of the state, and the lookalikes take five more. */
const NEEDLE_BYTES = 25;
const MAYBE = -1;
const NOT_MET = -2;

/**
 * Rules out most sequences that lack a phrase without decoding them, by the shift-and algorithm over their tokens'
 * bytes. The needles lie end to end, and a bit of its state says that the text so far ends in a needle up to there.
 */
export class PhraseSieve {
  private readonly placesOfByte = new Int32Array(256);
  private starts = 0;
  private ends = 0;
  /** The state after each token where no match was under way, which is nearly always. */
  private readonly fromStart: Int32Array;

  constructor(
    private readonly pieces: PieceTable,
    phrase: string,
  ) {
    const [longest = ""] = [...(phrase.match(STEADY_TEXT) ?? [])].sort((a, b) => b.length - a.length);
    const text = longest.toLowerCase();
    const lookalikes = Object.entries(LOOKALIKES).flatMap(([letter, sign]) => (text.includes(letter) ? [sign] : []));
    const needles = text === "" || pieces.decoding === "library" ? [] : [text, ...lookalikes];
    let place = 1;
    for (const needle of needles) {
      this.starts |= place;
      for (const byte of new TextEncoder().encode(needle).subarray(0, NEEDLE_BYTES)) {
        const upper = byte >= 0x61 && byte <= 0x7a ? byte - 0x20 : byte;
        this.placesOfByte[byte] = this.placesOfByte[upper] = (this.placesOfByte[byte] ?? 0) | place;
        place <<= 1;
      }
      this.ends |= place >> 1;
    }
    this.fromStart = new Int32Array(pieces.size).fill(NOT_MET);
  }

  /** Never false if the decoded text contains the phrase, in any case. */
  mayOccurIn(ids: TokenIds): boolean {
    let state = this.ends === 0 ? MAYBE : 0;
    for (let index = 0; index < ids.length && state !== MAYBE; index++) {
      const id = ids[index] ?? -1;
      state = state === 0 ? (this.fromStart[id] ?? MAYBE) : this.after(state, id);
      if (state === NOT_MET) state = this.fromStart[id] = this.after(0, id);
    }
    return state === MAYBE;
  }

  private after(before: number, id: number): number {
    const { bytes, offsets } = this.pieces;
    // An unknown id is spelt out.
    if (!this.pieces.flagsOf(id)) return MAYBE;
    let state = before;
    for (let at = offsets[id] ?? 0, end = offsets[id + 1] ?? 0; at < end; at++) {
      state = ((state << 1) | this.starts) & (this.placesOfByte[bytes[at] ?? 0] ?? 0);
      if (state & this.ends) return MAYBE;
    }
    return state;
  }
}
