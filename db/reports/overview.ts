import { IS_REWARDED } from "@/db/index/columns";
import { identifier, type Sql, sql } from "@/db/index/sql";
import { isSampled } from "@/db/query/order";
import type { Selection } from "@/db/query/selection";
import type { Run } from "@/db/runs/run";
import { binEdges, fitOneByOne, MAX_EXACT_VALUES } from "@/lib/analysis/histogram";
import { printField } from "@/lib/filter/fields";
import { spreadOver } from "@/lib/model/lists";
import type { LengthField, Overview, OverviewCurves } from "@/lib/replies/analyses";
import type { Answer } from "@/lib/replies/replies";
import { MEANS } from "@/lib/replies/summary";
import { categoryOf } from "./fields";
import { rulesThatFired } from "./findings";
import { breakDown } from "./parts/breakdown";
import { completenessOf } from "./parts/on-selection";
import { type CurveChoice, overviewCurves } from "./parts/overview-curves";
import { tallyGroups, tallyRows } from "./parts/tallies";
import { reportSummary } from "./summary";

const MAX_BREAKDOWN_ROWS = 50;
const MAX_POINTS = 2000;
const SAMPLED_SEGMENTS = 6;

/** `alwaysBreakDown` chooses a field if none is named: the step, the tool, or the first attribute with only a few values. */
export async function reportOverview(
  selection: Selection,
  runs: Run[],
  choice: CurveChoice,
  alwaysBreakDown = false,
): Promise<Overview & Pick<Answer, "search">> {
  const [totals, curves] = await Promise.all([
    overviewTotals(selection, alwaysBreakDown),
    overviewCurves(selection, runs, choice),
  ]);
  // A filter's search may have further to go in the validation.
  return { ...totals, ...curves, ...completenessOf(selection.query) };
}

function overviewTotals(selection: Selection, alwaysBreakDown: boolean): Promise<Omit<Overview, keyof OverviewCurves>> {
  const { query } = selection;
  return query.remember(["overview", selection.text, alwaysBreakDown], async () => {
    const [lengthAdvantage, attention, summary, tally, groups, histogram] = await Promise.all([
      lengthAgainstAdvantage(selection),
      rulesThatFired(selection),
      reportSummary(selection),
      tallyRows(selection),
      tallyGroups(selection),
      rewardHistogram(selection),
    ]);
    const usual = async () =>
      summary.steps > 0 ? "step" : query.index.features.includes("tools") ? "tool" : categoryOf(query);
    const field = selection.by ?? (alwaysBreakDown ? await usual() : undefined);
    if (field) summary.by ??= await breakDown(selection, [field]);
    const { by = [] } = summary;
    const ranked =
      field === "step"
        ? [...by.filter(({ value }) => value === null), ...by.filter(({ value }) => value !== null).reverse()]
        : by.toSorted((a, b) => b.experiences - a.experiences);
    const shown = new Set(ranked.slice(0, MAX_BREAKDOWN_ROWS));
    const averages = MEANS.map((name) => sql`${tally.mean(name)} AS ${identifier(name)}`);
    const [means, { flat }] = await Promise.all([
      query.one<Overview["means"]>(sql`SELECT ${averages} FROM ${tally.table}`),
      query.one<{ flat: number }>(sql`SELECT coalesce(sum(groups), 0) AS flat FROM ${groups} WHERE zero_variance`),
    ]);
    return {
      summary: { ...summary, by: summary.by?.filter((row) => shown.has(row)) },
      by: field ? printField(field) : "",
      by_left_out: by.length - shown.size,
      zero_variance_groups: flat,
      attention,
      means,
      histogram,
      length_advantage: lengthAdvantage,
    };
  });
}

export async function rewardHistogram(selection: Selection): Promise<Overview["histogram"]> {
  const { query, index, where } = selection;
  const rewardsIn = (rows: Sql) => sql`(SELECT reward FROM ${rows} WHERE ${where} AND ${IS_REWARDED})`;
  const linesOf = (name: string, select: (rewards: Sql) => Sql) =>
    selection.linesOf({ name, select: (rows) => select(rewardsIn(rows)) });
  // A few thousand rewards mostly show whether there are too many values to count one by one.
  const few = await query.all(
    sql`SELECT DISTINCT reward FROM (SELECT * FROM ${rewardsIn(index.partOf(spreadOver(index.manifest.rows, 2), where))} LIMIT 4096) LIMIT ${MAX_EXACT_VALUES + 1}`,
  );
  if (few.length <= MAX_EXACT_VALUES) {
    const leastValues = sql`GROUP BY reward ORDER BY reward LIMIT ${MAX_EXACT_VALUES + 1}`;
    const values = await linesOf(
      "values",
      (rewards) => sql`SELECT reward, count(*) AS count FROM ${rewards} ${leastValues}`,
    );
    const bars = await query.all<Overview["histogram"][number]>(
      sql`SELECT reward AS "from", reward AS "to", sum(count) AS count FROM ${values} ${leastValues}`,
    );
    if (fitOneByOne(bars.map(({ from }) => from))) return bars;
  }
  const ends = await linesOf(
    "ends",
    (rewards) => sql`SELECT min(reward) AS least, max(reward) AS most FROM ${rewards}`,
  );
  const { least, most } = await query.one<Record<"least" | "most", number>>(
    sql`SELECT min(least) AS least, max(most) AS most FROM ${ends}`,
  );
  const edges = binEdges(least, most);
  const bin = edges
    .slice(1)
    .map((edge, nth) => sql`WHEN reward < ${edge} THEN ${nth}`)
    .reduce((a, b) => sql`${a} ${b}`);
  const bins = await linesOf(
    "bins",
    (rewards) => sql`SELECT CASE ${bin} END AS bin, count(*) AS count FROM ${rewards} GROUP BY 1`,
  );
  const counted = await query.all<{ bin: number; count: number }>(
    sql`SELECT bin, sum(count) AS count FROM ${bins} GROUP BY bin ORDER BY bin`,
  );
  return edges
    .slice(1)
    .map((to, nth) => ({ from: edges[nth] ?? to, to, count: counted.find((each) => each.bin === nth)?.count ?? 0 }))
    .slice(counted[0]?.bin);
}

/** An even sample of the rows that have both, and how many those are. Characters serve if more rows have them than tokens. */
async function lengthAgainstAdvantage(selection: Selection): Promise<Overview["length_advantage"]> {
  const [{ query, index, where }, { table, count }] = [selection, await tallyRows(selection)];
  const having = await query.one<Record<LengthField, number>>(
    sql`SELECT ${count("response_length")} AS response_length, ${count("response_chars")} AS response_chars
      FROM ${table} WHERE has_advantage`,
  );
  const field = having.response_length >= having.response_chars ? "response_length" : "response_chars";
  // Reading every id of a large run would take longer than all its curves.
  const segments =
    having[field] > index.total / 2 ? spreadOver(index.manifest.rows, SAMPLED_SEGMENTS) : index.manifest.rows;
  const share = segments.reduce((sum, { first, last }) => sum + last - first + 1, 0) / index.total;
  const points = await query.all<{ id: string; length: number; advantage: number }>(
    sql`SELECT id, ${identifier(field)} AS length, advantage FROM ${index.partOf(segments, where)}
      WHERE ${where} AND NOT isnan(advantage) AND ${identifier(field)} IS NOT NULL AND ${isSampled(MAX_POINTS / having[field] / share)} ORDER BY length, position`,
  );
  return { field, points: points.map(({ id, length, advantage }) => [id, length, advantage]), total: having[field] };
}
