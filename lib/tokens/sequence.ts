import type { Experience, Tokens } from "@/lib/model/experience";
import type { Finding } from "@/lib/model/findings";
import { type PackedTokens, unpackTokens } from "./packed-tokens";
import type { Vocabulary } from "./piece-table";
import { spellDistinct, type TokenText } from "./token-text";

/** Tokens with their text, ready to draw. With no vocabulary, the text is the ids. */
export interface Sequence extends Tokens, TokenText {
  vocabulary: Vocabulary | undefined;
  /** False where the ids are made up. */
  hasIds?: boolean;
  /** By the token that they point at, the most severe first. */
  findings?: Map<number, Finding[]>;
  alternativesFrom?: Experience["alternatives_from"];
}

export function unpackSequence(packed: PackedTokens): Sequence {
  const { tokens, vocabulary, ...ids } = unpackTokens(packed);
  return { ...tokens, ...spellDistinct(ids, packed.pieces), vocabulary, hasIds: packed.hasIds };
}
