import type { Selection } from "@/db/queries/selection";
import { tallyFinalAnswers } from "@/lib/analysis/final-answers";
import { thinned } from "@/lib/model/lists";
import type { ExperienceHead } from "@/lib/model/record";
import type { FinalAnswer } from "@/lib/replies/analyses";
import { loadHeads } from "./load-heads";

const MOST_ROLLOUTS = 128;
const MOST_TOKENS = 250_000;

/** Each head is that of the row at the same place. */
export function finalAnswersOf(selection: Selection, rows: { position: number }[], heads: ExperienceHead[]) {
  const passes = selection.read(({ passing }) => rows.map(({ position }) => passing.has(position - 1)));
  return tallyFinalAnswers(heads.map((head, nth) => ({ head, passes: passes[nth] ?? false })));
}

/** Answers have to be read from the source, so of many or long rollouts only an even sample is. */
export async function loadFinalAnswers(selection: Selection, positions: number[]): Promise<FinalAnswer[]> {
  const candidates = selection.query.run.index.at(thinned(positions, positions.length / MOST_ROLLOUTS));
  const tokens = candidates.reduce((sum, row) => sum + (row.promptLength ?? 0) + (row.responseLength ?? 0), 0);
  const rows = thinned(candidates, tokens / MOST_TOKENS);
  return finalAnswersOf(selection, rows, await loadHeads(selection, rows));
}
