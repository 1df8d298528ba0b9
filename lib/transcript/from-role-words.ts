import { splitParts } from "./parts";
import type { Turn } from "./turn";
import { roleOfTurn } from "./turn";

/** Llama 3 leaves a blank line after a role and nothing before it. Others leave it on a line of its own. */
const LAYOUTS = [
  { opening: /^(system|user)\n\n/, header: /(system|user|assistant|ipython|tool)\n\n/g },
  { opening: /^(system|user)\n/, header: /(?<=^|\n)(system|user|assistant|model|tool)\n/g },
];

/**
 * The turns of a chat that was decoded without its special tokens, which leaves only the role words behind.
 * It is a guess, as the same words may have been typed.
 */
export function turnsFromRoleWords(text: string): Turn[] | undefined {
  const header = LAYOUTS.find(({ opening }) => opening.test(text))?.header;
  const headers = header ? Array.from(text.matchAll(header)) : [];
  if (headers.length < 2) return undefined;
  return headers.map(({ index, 0: whole, 1: named = "" }, nth) => {
    const parts = splitParts(named, text.slice(index + whole.length, headers[nth + 1]?.index));
    return { role: roleOfTurn(named, parts), parts };
  });
}
