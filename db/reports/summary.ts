import { sql } from "@/db/index/sql";
import type { Selection } from "@/db/query/selection";
import type { RunSummary } from "@/lib/replies/summary";
import { breakDown } from "./parts/breakdown";
import { speculationTotals } from "./parts/speculation-totals";
import { type OutcomeColumns, selectOutcomes, tallyGroups, tallyRows } from "./parts/tallies";
import { sumOfProblems } from "./parts/visits";

export async function reportSummary(selection: Selection): Promise<RunSummary> {
  const { query, by } = selection;
  const [tally, groups, { problems }] = await Promise.all([
    tallyRows(selection),
    tallyGroups(selection),
    selection
      .linesOf(sumOfProblems(selection.where))
      .then((lines) => query.one<{ problems: number }>(sql`SELECT count(DISTINCT problem) AS problems FROM ${lines}`)),
  ]);
  const { experiences, mean, count, pass_rate, ...counts } = await query.one<
    OutcomeColumns & Pick<RunSummary, "unreadable" | "steps" | "groups">
  >(
    sql`SELECT ${selectOutcomes(tally)}, coalesce(sum(rows) FILTER (WHERE unreadable), 0) AS unreadable,
      count(DISTINCT step) AS steps, (SELECT coalesce(sum(groups), 0) FROM ${groups}) AS groups FROM ${tally.table}`,
  );
  const { format, reading } = query.run.spec;
  return {
    ...{ format, mapping: reading?.mapping, experiences, ...counts, problems, reward: { mean, count }, pass_rate },
    pass_rule: pass_rate === null ? null : (await selection.passRule()).text,
    by: by && (await breakDown(selection, [by])),
    speculation: query.index.features.includes("speculation") ? await speculationTotals(selection) : undefined,
  };
}
