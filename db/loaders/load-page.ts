import type { SummaryRow } from "@/db/index/schema";
import type { Selection } from "@/db/queries/selection";
import { nextStatus } from "@/db/runs/run";
import type { Experience } from "@/lib/model/experience";
import type { Page } from "@/lib/replies/replies";
import { MAX_PAGE_SIZE } from "@/lib/url/params";

/** Rows this close to the index's end are worth a moment's wait, as only the index has their final ids. */
const NEARLY_INDEXED_ROWS = 256;
const PATIENCE_MS = 150;

/** One page of a selection. `rows` is empty where the page was read ahead of the index. */
export async function loadPage(
  selection: Selection,
  { page, size: wanted }: { page: number; size: number },
): Promise<Page<Experience> & { rows: SummaryRow[] }> {
  const { run } = selection.query;
  const size = Math.min(wanted, MAX_PAGE_SIZE);
  const deadline = performance.now() + PATIENCE_MS;
  const missing = () => page * size - run.status.indexed;
  while (!run.settled && missing() > 0 && missing() <= NEARLY_INDEXED_ROWS && performance.now() < deadline) {
    await nextStatus([run], deadline - performance.now());
  }
  const total = selection.total();
  const rows = selection.slice((page - 1) * size, size);
  const readsAhead = rows.length === 0 && selection.isWholeRun && !run.settled;
  const items = await (readsAhead ? run.loadAhead((page - 1) * size, size) : run.load(rows));
  return { total, page, size, items, rows };
}
