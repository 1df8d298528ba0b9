import { orFailure } from "@/db/query/failures";
import { type Query, withQuery } from "@/db/query/query";
import { Selection, type SelectionText } from "@/db/query/selection";
import { nextStatus, type Run } from "@/db/runs/run";
import type { Answer, Outcome } from "@/lib/replies/replies";
import { findRun } from "./find-run";

export const SEARCH_PATIENCE_MS = 600;
/** A search of so few rows is about to end, and is not worth a progress bar. */
const FEW_ROWS = 1000;
const FEW_ROWS_PATIENCE_MS = 3000;
/** A search that is less than a third done by now is slow enough that its first hits are shown as they come. */
const GLANCE_MS = 100;
const CONFIRMING_PATIENCE_MS = 3000;
/** Rows this close to the index's end are worth a moment's wait, as only the index has their final ids. */
const NEARLY_INDEXED_ROWS = 256;
const NEARLY_INDEXED_PATIENCE_MS = 300;

export function patienceFor(run: Run): number {
  return run.status.indexed <= FEW_ROWS ? FEW_ROWS_PATIENCE_MS : SEARCH_PATIENCE_MS;
}

export function completenessOf({ isComplete, progress }: Query): Omit<Answer, "run"> {
  return { complete: isComplete, search: progress };
}

/**
 * Builds a report on the rows of a run that a filter keeps, and says whether more may come. A list gives its `page`
 * and `size`.
 */
export function reportOnSelection<T>(
  runs: Run[],
  params: SelectionText & { run: string | null; page?: number; size?: number },
  build: (selection: Selection) => Promise<T>,
): Promise<Outcome<Answer & T>> {
  return orFailure(async () => {
    const { value: run, failure } = findRun(runs, params.run);
    if (failure) return { failure };
    await run.tokenizer();
    // A reopened index is ready a moment before it is known that its findings are those of the tokenizer in use.
    await waitWhile(run, () => run.status.ready && !run.status.checked && !run.status.problem, CONFIRMING_PATIENCE_MS);
    const missing = () => (params.page ?? 0) * (params.size ?? 0) - run.status.indexed;
    await waitWhile(
      run,
      () => !run.settled && missing() > 0 && missing() <= NEARLY_INDEXED_ROWS,
      NEARLY_INDEXED_PATIENCE_MS,
    );
    return withQuery(run, async (query) => {
      const selection = new Selection(query, params);
      await query.advance(GLANCE_MS);
      await query.advance(patienceFor(run) - GLANCE_MS, () => hasEarlyHits(query));
      const unknown = await selection.unknownFields();
      const notice = unknown.length > 0 && { unknown_fields: unknown };
      const report = { run: run.name, ...completenessOf(query), ...notice, ...(await build(selection)) };
      // The report may have brought in other runs, or searches of its own.
      return {
        value: query.isComplete ? report : { ...report, complete: false, search: report.search ?? query.progress },
      };
    });
  });
}

function hasEarlyHits({ hasHits, progress }: Query): boolean {
  return hasHits && progress !== undefined && progress.total > FEW_ROWS && progress.scanned * 3 <= progress.total;
}

async function waitWhile(run: Run, isWaiting: () => boolean, patienceMs: number): Promise<void> {
  const deadline = performance.now() + patienceMs;
  while (isWaiting() && performance.now() < deadline) await nextStatus([run], deadline - performance.now());
}
