import type { Vocabulary } from "./piece-table";
import { decodeValidUtf8 } from "./utf8";

/** The pieces of a list of ids, in its order, as plain JSON. */
export interface PieceColumns {
  /** Text, or bytes where they are not whole characters by themselves. Null for an id that has no piece. */
  contents: (string | number[] | null)[];
  flags: number[];
}

export function pieceColumns(ids: number[], vocabulary: Vocabulary): PieceColumns {
  const columns: PieceColumns = { contents: [], flags: [] };
  for (const id of ids) {
    const piece = vocabulary.piece(id);
    columns.contents.push(piece ? (decodeValidUtf8(piece.bytes) ?? Array.from(piece.bytes)) : null);
    columns.flags.push(piece?.flags ?? 0);
  }
  return columns;
}

/** A page asks for the bytes of only the few tokens that are pointed at, so they are not worked out ahead. */
export function vocabularyOfColumns(ids: number[], { contents, flags }: PieceColumns): Vocabulary {
  return {
    piece(id) {
      const place = ids.indexOf(id);
      const content = contents[place] ?? null;
      if (content === null) return undefined;
      const bytes = typeof content === "string" ? new TextEncoder().encode(content) : Uint8Array.from(content);
      return { bytes, flags: flags[place] ?? 0 };
    },
  };
}
