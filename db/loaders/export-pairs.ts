import { pairsOf } from "@/db/queries/pairs";
import { QueryError } from "@/db/queries/query";
import type { Selection } from "@/db/queries/selection";
import { readPair, sortPairs } from "./load-pairs";

export interface PairCounts {
  written: number;
  withOtherPrompt: number;
  withoutText: number;
}

/** The lines of a DPO data set. What is wrong with the request is thrown at once, before any file is written. */
export function exportPairs(
  selection: Selection,
  sort: string,
  limit: number,
  onEnd?: (counts: PairCounts) => void,
): AsyncGenerator<string> {
  const { run } = selection.query;
  if (!run.has("pairs")) {
    const message = `${run.name} has no preferences, and no groups or branching trees with rewards, to make pairs of.`;
    throw new QueryError({ code: "bad-parameter", message });
  }
  const pairs = sortPairs(pairsOf(selection), sort);
  return (async function* () {
    const counts = { written: 0, withOtherPrompt: 0, withoutText: 0 };
    for (const pair of pairs) {
      if (counts.written === limit) break;
      const { rejected_prompt: otherPrompt, ...record } = await readPair(selection, pair);
      if (record.chosen === null || record.rejected === null) counts.withoutText++;
      else if (otherPrompt !== undefined) counts.withOtherPrompt++;
      else {
        counts.written++;
        yield `${JSON.stringify(record)}\n`;
      }
    }
    onEnd?.(counts);
  })();
}
