import type { Signal, Tokens } from "@/lib/model/experience";
import { type DistinctIds, distinctIds } from "./distinct-ids";
import { hasMadeUpIds, vocabularyOf } from "./own-pieces";
import { fromBase64, fromRuns, type Runs, toBase64, toRuns } from "./packed-arrays";
import { type PieceColumns, pieceColumns, vocabularyOfColumns } from "./piece-columns";
import type { Vocabulary } from "./piece-table";

/** How many response tokens a card in a list can show. The experience's own page has them all. */
export const CARD_TOKENS = 2048;
/** Three more finish any character that the last one shown has begun. */
export const CARD_TOKENS_SENT = CARD_TOKENS + 3;

/** Tokens as plain JSON for a page: arrays in base64, and each id that occurs once, with its piece. */
export interface PackedTokens {
  length: number;
  promptLength: number;
  distinct: number[];
  /** Of each token's id among the distinct ones. */
  places: string;
  mask: Runs;
  signals: [name: string, values: string, present: Runs][];
  alternatives?: Tokens["alternatives"];
  hasIds: boolean;
  /** Null when no tokenizer fits. */
  pieces: PieceColumns | null;
}

const MOST_NARROW_PLACES = 2 ** 16;

/** Runs on the server. Only the first `limit` tokens are packed. */
export function packTokens(tokens: Tokens, ofTokenizer: Vocabulary | undefined, limit: number): PackedTokens {
  const vocabulary = vocabularyOf(tokens, ofTokenizer);
  const length = Math.min(tokens.ids.length, limit);
  const alternatives = tokens.alternatives?.slice(0, length);
  const { distinct: used, places } = distinctIds(tokens.ids.subarray(0, length));
  const offered = alternatives?.flatMap((choices) => choices?.flatMap(({ token }) => token ?? []) ?? []);
  const distinct = offered ? [...new Set(used.concat(offered))] : used;
  return {
    length,
    promptLength: tokens.promptLength,
    distinct,
    places: toBase64(distinct.length <= MOST_NARROW_PLACES ? new Uint16Array(places) : places),
    mask: toRuns(tokens.mask.subarray(0, length)),
    signals: Object.entries(tokens.signals).map(([name, { values, present }]) => [
      name,
      toBase64(values.subarray(0, length)),
      toRuns(present.subarray(0, length)),
    ]),
    alternatives,
    hasIds: !hasMadeUpIds(tokens),
    pieces: vocabulary ? pieceColumns(distinct, vocabulary) : null,
  };
}

export function unpackTokens(
  packed: PackedTokens,
): DistinctIds & { tokens: Tokens; vocabulary: Vocabulary | undefined } {
  const { length, distinct, pieces } = packed;
  const placeBytes = fromBase64(packed.places);
  const places = distinct.length <= MOST_NARROW_PLACES ? new Uint16Array(placeBytes) : new Uint32Array(placeBytes);
  const ids = distinct.every((id) => id === (id | 0)) ? new Int32Array(length) : new Float64Array(length);
  for (let index = 0; index < length; index++) ids[index] = distinct[places[index] ?? 0] ?? 0;
  const signals = packed.signals.map(([name, packedValues, present]): [string, Signal] => {
    const bytes = fromBase64(packedValues);
    const values = bytes.byteLength > length * 4 ? new Float64Array(bytes) : new Float32Array(bytes);
    return [name, { values, present: fromRuns(present) }];
  });
  return {
    tokens: {
      ids,
      promptLength: packed.promptLength,
      mask: fromRuns(packed.mask),
      signals: Object.fromEntries(signals),
      alternatives: packed.alternatives,
    },
    vocabulary: pieces ? vocabularyOfColumns(distinct, pieces) : undefined,
    distinct,
    places,
  };
}
