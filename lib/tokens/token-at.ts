import type { Experience } from "@/lib/model/experience";
import type { Tokenizer } from "./decode";
import { decoderOf } from "./own-pieces";

/** The token that holds a character of the decoded response. */
export function tokenAt({ tokens }: Experience, tokenizer: Tokenizer | undefined, offset: number): number | null {
  const decoder = decoderOf(tokens, tokenizer);
  if (!tokens || !decoder || tokens.ids.length === tokens.promptLength) return null;
  const { ids, promptLength } = tokens;
  let low = promptLength;
  for (let high = ids.length - 1; low < high; ) {
    const middle = (low + high) >>> 1;
    if (decoder.decode(ids.subarray(promptLength, middle + 1)).length > offset) high = middle;
    else low = middle + 1;
  }
  return low;
}
