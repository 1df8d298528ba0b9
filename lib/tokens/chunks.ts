import { type Range, TokenMark, type TokenText } from "./token-text";

const SHORTEST = 192;
const LONGEST = 512;

/** Cuts tokens into blocks that are drawn one by one. A block ends a line, so cuts go at newlines where they can. */
export function cutIntoChunks(spelling: TokenText, { from, to }: Range): Range[] {
  const chunks: Range[] = [];
  for (let start = from; start < to; ) {
    const end = to - start <= LONGEST ? to : findCut(spelling, start);
    chunks.push({ from: start, to: end });
    start = end;
  }
  return chunks;
}

function findCut(spelling: TokenText, start: number): number {
  const { text, offsets, marks } = spelling;
  let atWord: number | undefined;
  let atCharacter = start + LONGEST;
  for (let cut = start + SHORTEST; cut <= start + LONGEST; cut++) {
    if ((marks[cut - 1] ?? 0) & TokenMark.continues) continue;
    if (text[(offsets[cut] ?? 0) - 1] === "\n") return cut;
    if (text[offsets[cut] ?? 0] === " " && offsets[cut] !== offsets[cut + 1]) atWord = cut;
    atCharacter = cut;
  }
  return atWord ?? atCharacter;
}
