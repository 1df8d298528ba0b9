import type { Row } from "@/db/index/columns";
import { valueInRow } from "@/db/query/field-sql";
import type { Selection } from "@/db/query/selection";
import type { Run } from "@/db/runs/run";
import { tokenReaderOf } from "@/lib/analysis/authorship/authorship";
import { measureTexts } from "@/lib/analysis/authorship/measures";
import { tokenStatistics } from "@/lib/analysis/token-statistics";
import { rulesIn } from "@/lib/checks/registry";
import { readRecordField } from "@/lib/filter/record-fields";
import type { Experience } from "@/lib/model/experience";
import { toCard } from "@/lib/replies/experience-view";
import type { Page } from "@/lib/replies/replies";
import { toHead } from "@/lib/transcript/to-record";
import { type ListParams, MAX_PAGE_SIZE } from "@/lib/url/params";
import { FindingExplainer } from "./parts/explain-findings";
import { findRun } from "./parts/find-run";
import { reportOnSelection } from "./parts/on-selection";

/** A smaller run is soon indexed, and its page would be drawn twice in quick succession. */
const LARGE_RUN_ROWS = 20_000;

/** One page of a selection. `rows` is empty where the page was read ahead of the index. */
export async function loadPage(selection: Selection, params: ListParams): Promise<Page<Experience> & { rows: Row[] }> {
  const { run } = selection.query;
  const [{ page }, size] = [params, Math.min(params.size, MAX_PAGE_SIZE)];
  const skipped = (page - 1) * size;
  const total = await selection.total();
  const rows = await selection.slice(skipped, size);
  const readsAhead = rows.length === 0 && selection.isWholeRun && !selection.query.isWhole && !run.status.problem;
  const items = await (readsAhead ? run.loadAhead(selection.index, skipped, size) : run.load(rows));
  return { total, page, size, items, rows };
}

/** A large run's first page is read from the source if it can be, so that a launch does not wait for DuckDB to load. */
export async function reportCards(runs: Run[], params: ListParams) {
  const build = (selection: Selection) => cardsOf(selection, params);
  const { indexed, expected = 0 } = findRun(runs, params.run).value?.status ?? {};
  if (indexed === 0 && expected >= LARGE_RUN_ROWS) {
    const ahead = await reportOnSelection(runs, { ...params, page: undefined }, build);
    if (ahead.value?.items.length) return ahead;
  }
  return reportOnSelection(runs, params, build);
}

async function cardsOf(selection: Selection, params: ListParams) {
  const { rows, items, ...page } = await loadPage(selection, params);
  const explainer = await FindingExplainer.of(selection.query, rows);
  const cards = items.map(async (item, nth) =>
    toCard(item, selection.query.tokenizer, await explainer.explain(rows[nth], item)),
  );
  return { ...page, items: await Promise.all(cards) };
}

/** For `/api/experiences`. */
export async function reportList(selection: Selection, params: ListParams) {
  const { tokenizer } = selection.query;
  const { rows, items, ...page } = await loadPage(selection, params);
  const listed = items.map((item, nth) => {
    const { responseLength, surprisal } = (item.tokens && tokenStatistics(item.tokens)) ?? {};
    return {
      ...toHead(item, tokenizer),
      model_text: readRecordField(item, tokenizer, "model_text"),
      environment_text: readRecordField(item, tokenizer, "environment_text"),
      ...measureTexts(item, tokenReaderOf(item, tokenizer)),
      response_length: responseLength ?? item.response_length,
      surprisal,
      advantage: valueInRow(rows[nth], "advantage"),
      zero_variance: valueInRow(rows[nth], "zero_variance"),
      truncated: valueInRow(rows[nth], "truncated"),
      findings: rulesIn(rows[nth]?.found ?? 0).map(({ name }) => name),
    };
  });
  return { ...page, items: listed };
}
