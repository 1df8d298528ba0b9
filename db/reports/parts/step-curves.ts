import type { RowField } from "@/db/index/columns";
import { identifier, type Sql, sql } from "@/db/index/sql";
import type { Selection } from "@/db/query/selection";
import { type GroupSums, meanOfGroups } from "@/lib/analysis/interval";
import { printField } from "@/lib/filter/fields";
import type { Columns } from "@/lib/model/lists";
import type { StepCurves, ValuesByStep } from "@/lib/replies/analyses";
import { commonestSize, GROUP_CURVES, valueOfGroup } from "./group-curves";
import { metricsOf, PASS_RATE, type RowTally, tallyGroups, tallyRows } from "./tallies";

/** The means that the overview starts with. They come from the tallies, with no further pass over the rows. */
export async function stepCurves(selection: Selection, chosenK: number | null): Promise<StepCurves> {
  const [tally, groups, k] = await Promise.all([
    tallyRows(selection),
    tallyGroups(selection),
    chosenK ?? commonestSize(selection),
  ]);
  const { table, mean, count } = tally;
  const [counted, passed, failed] = [sql`counts`, sql`passed`, sql`NOT passed`];
  const variance = sql`fsum(squared_rewards) FILTER (WHERE counts) / ${count("reward", counted)} - (${mean("reward", counted)}) ** 2`;
  const known = (field: RowField, kept?: Sql) => selection.index.countOf(field) > 0 && mean(field, kept);
  const curves: Record<string, Sql | false> = {
    reward: known("reward", counted),
    pass_rate: PASS_RATE,
    length: known("response_length"),
    length_passing: known("response_length", passed),
    length_failing: known("response_length", failed),
    prompt_chars: known("prompt_chars"),
    response_chars: known("response_chars"),
    response_chars_passing: known("response_chars", passed),
    response_chars_failing: known("response_chars", failed),
    model_turns: known("model_turns"),
    tool_calls: known("tool_calls"),
    tool_errors: known("tool_errors"),
    truncated: known("truncated"),
    surprisal: known("surprisal"),
    entropy: known("entropy"),
    kl: known("kl"),
    logprob_gap: known("logprob_gap"),
    max_logprob_gap: sql`max(max_logprob_gap)`,
    experiences: sql`sum(rows)`,
    reward_deviation: sql`CASE WHEN ${variance} < 0 THEN 0 ELSE sqrt(${variance}) END`,
  };
  const { paths: metrics, leftOut } = metricsOf(selection);
  const ofRows = [
    ...Object.entries(curves).flatMap(([name, value]) =>
      value ? sql`CAST(${value} AS DOUBLE) AS ${identifier(name)}` : [],
    ),
    ...metrics.map((path, nth) => sql`${mean(path, counted)} AS ${identifier(`metric_${nth}`)}`),
  ];
  const ofGroups = GROUP_CURVES.map((name) => {
    const value = valueOfGroup(name, k);
    return sql`fsum(groups * ${value}) / sum(groups) FILTER (WHERE ${value} IS NOT NULL) AS ${identifier(name)}`;
  });
  const allSteps = sql`(SELECT DISTINCT step FROM ${table} WHERE step IS NOT NULL)`;
  /** Each column has a value, or null, for each step of the rows. */
  const byStep = <Row>(lines: Sql) =>
    selection.query.allColumns<Row>(sql`FROM ${allSteps} LEFT JOIN (${lines}) USING (step) ORDER BY step`);
  const sums = sumsByStep(tally, groups);
  const [{ step: steps = [], ...means }, shares, ofRewards, ofPasses] = await Promise.all([
    byStep<{ step: number } & Record<string, number | null>>(sql`SELECT step, ${ofRows} FROM ${table} GROUP BY step`),
    byStep<Record<string, number | null>>(sql`SELECT step, ${ofGroups} FROM ${groups} GROUP BY step`),
    byStep<GroupSums>(sums.reward),
    byStep<GroupSums>(sums.pass_rate),
  ]);
  const column = (name: string): ValuesByStep => means[name] ?? shares[name] ?? [];
  const hasValue = (values: ValuesByStep) => values.some((value) => value !== null);
  const intervals = {
    reward: intervalsOf(column("reward"), ofRewards),
    pass_rate: intervalsOf(column("pass_rate"), ofPasses, [0, 1]),
  };
  const all = [...Object.keys(curves), ...GROUP_CURVES].map((name) => [name, column(name)] as const);
  return {
    steps,
    groups_by_step: steps.map((_, nth) => ofRewards.groups?.[nth] || 0),
    intervals: Object.fromEntries(Object.entries(intervals).filter(([, { low }]) => hasValue(low))),
    curves: Object.fromEntries(all.filter(([, values]) => hasValue(values))),
    metrics: metrics
      .map((path, nth) => ({ field: printField(path), means: column(`metric_${nth}`) }))
      .filter(({ means }) => hasValue(means)),
    metrics_left_out: leftOut,
    k,
  };
}

/** A group that spans steps has its sums at the first, so only the width is taken from them. */
function intervalsOf(values: ValuesByStep, sums: Partial<Columns<GroupSums>>, [least, most] = [-Infinity, Infinity]) {
  const margins = values.map((_, nth) => {
    const { low, high } = meanOfGroups({
      groups: sums.groups?.[nth] ?? 0,
      sizes: sums.sizes?.[nth] ?? 0,
      totals: sums.totals?.[nth] ?? 0,
      squaredSizes: sums.squaredSizes?.[nth] ?? 0,
      squaredTotals: sums.squaredTotals?.[nth] ?? 0,
      products: sums.products?.[nth] ?? 0,
    });
    return low === null || high === null ? null : (high - low) / 2;
  });
  const ends = (sign: number) =>
    values.map((value, nth) => {
      const margin = margins[nth] ?? null;
      return value === null || margin === null ? null : Math.min(Math.max(value + sign * margin, least), most);
    });
  return { low: ends(-1), high: ends(1) };
}

/** Selects each step's `GroupSums` of the rewards, and of the passes. A row without a group counts as one. */
function sumsByStep({ table, mean, count }: RowTally, groups: Sql): Record<"reward" | "pass_rate", Sql> {
  const add = (ofGroups: Sql, ofLoneRows: Sql) =>
    sql`SELECT step, fsum(groups * sign(size)) AS groups, fsum(groups * size) AS sizes, fsum(totals) AS totals,
        fsum(groups * size * size) AS "squaredSizes", fsum(squares) AS "squaredTotals", fsum(size * totals) AS products
      FROM (SELECT step, ${ofGroups} FROM ${groups} UNION ALL SELECT step, 1, ${ofLoneRows} FROM ${table} WHERE is_alone GROUP BY step)
        AS kinds (step, size, groups, totals, squares)
      GROUP BY step`;
  const [rewarded, passing] = [count("reward", sql`counts`), sql`coalesce(sum(rows) FILTER (WHERE passed), 0)`];
  return {
    reward: add(
      sql`kept_rewarded, groups, rewards, squared_rewards`,
      sql`${rewarded}, ${mean("reward", sql`counts`)} * ${rewarded}, fsum(squared_rewards) FILTER (WHERE counts)`,
    ),
    pass_rate: add(
      sql`kept_judged, groups, groups * kept_passed, groups * kept_passed ** 2`,
      sql`sum(rows) FILTER (WHERE passed IS NOT NULL), ${passing}, ${passing}`,
    ),
  };
}
