import { IS_REWARDED, type RowField } from "@/db/index/columns";
import { hasAnyBit, identifier, NULL, type Sql, sql, TRUE } from "@/db/index/sql";
import type { Sum } from "@/db/index/stored-sums";
import { fieldSql, isShortField } from "@/db/query/field-sql";
import type { Selection } from "@/db/query/selection";
import { NOT_A_ROLLOUT } from "@/lib/checks/obstacles";
import { ValueKind } from "@/lib/filter/catalog";
import { type Field, printField } from "@/lib/filter/fields";
import type { Outcomes } from "@/lib/replies/summary";

// Two passes over a selection's rows leave two small tables. The summary, the overview and the findings read only those.

const MAX_METRICS = 24;
const AVERAGED = [
  ...(["reward", "response_length", "prompt_chars", "response_chars", "model_turns", "tool_calls"] as const),
  ...(["tool_errors", "truncated", "surprisal", "entropy", "kl", "logprob_gap"] as const),
] satisfies RowField[];

/** The attributes under `metrics` that are numbers, as far as they are charted, and how many more there are. */
export function metricsOf({ index }: Selection): { paths: string[][]; leftOut: number } {
  const paths = index.manifest.catalog
    .filter(({ path, kinds }) => path[0] === "metrics" && kinds & (ValueKind.number | ValueKind.boolean))
    .flatMap(({ path }) => (isShortField(index, path) ? [path] : []));
  return { paths: paths.slice(0, MAX_METRICS), leftOut: Math.max(paths.length - MAX_METRICS, 0) };
}

export interface RowTally {
  /** A line for each kind of row at each step, with `rows` for how many there are. */
  table: Sql;
  /** Over the finite values in some of its lines. It takes the `AVERAGED` fields and the metrics. */
  mean(field: Field, kept?: Sql): Sql;
  count(field: Field, kept?: Sql): Sql;
}

/** Even a column that is empty takes its time to aggregate. */
function averagedIn(selection: Selection): Field[] {
  return [...AVERAGED.filter((field) => selection.index.countOf(field) > 0), ...metricsOf(selection).paths];
}

export async function sumOfRows(selection: Selection): Promise<Sum> {
  const { index, where } = selection;
  const { isJudged, passes } = await selection.passRule();
  const sums = averagedIn(selection).map((field, nth) => {
    const value = fieldSql(index, field).number ?? NULL;
    const finite = sql`CASE WHEN isfinite(${value}) THEN CAST(${value} AS DOUBLE) END`;
    // `fsum` compensates for rounding, so a mean hardly depends on how the rows are split among threads.
    return sql`fsum(${finite}) AS ${identifier(`sum_${nth}`)}, count(${finite}) AS ${identifier(`count_${nth}`)}`;
  });
  const select = (rows: Sql) =>
    sql`SELECT step, found, obstacles, unreadable, counts, group_start IS NULL AS is_alone, NOT isnan(advantage) AS has_advantage,
        CASE WHEN NOT coalesce(${isJudged}, FALSE) THEN NULL ELSE coalesce(${passes}, FALSE) END AS passed,
        ${[
          sql`count(*) AS rows`,
          sql`fsum(CASE WHEN isfinite(reward) THEN reward * reward END) AS squared_rewards`,
          sql`max(${index.countOf("max_logprob_gap") > 0 ? sql`max_logprob_gap` : sql`CAST(NULL AS DOUBLE)`}) AS max_logprob_gap`,
          ...sums,
        ]}
      FROM (SELECT * FROM ${rows} WHERE ${where}) GROUP BY 1, 2, 3, 4, 5, 6, 7, 8`;
  return { name: "rows", select };
}

export async function tallyRows(selection: Selection): Promise<RowTally> {
  const names = averagedIn(selection).map(printField);
  const table = await selection.reduce(await sumOfRows(selection));
  const total = (what: "sum" | "count", field: Field, kept: Sql) => {
    const nth = names.indexOf(printField(field));
    // Still an aggregate, so that a statement which has no other gives one row.
    return nth < 0 ? sql`max(CAST(NULL AS DOUBLE))` : sql`fsum(${identifier(`${what}_${nth}`)}) FILTER (WHERE ${kept})`;
  };
  return {
    table,
    mean: (field, kept = sql`TRUE`) => sql`${total("sum", field, kept)} / nullif(${total("count", field, kept)}, 0)`,
    count: (field, kept = sql`TRUE`) => sql`coalesce(${total("count", field, kept)}, 0)`,
  };
}

/** Of some lines of a `RowTally`. */
export const PASS_RATE = sql`coalesce(sum(rows) FILTER (WHERE passed), 0) / sum(rows) FILTER (WHERE passed IS NOT NULL)`;

export type OutcomeColumns = Omit<Outcomes, "reward"> & Outcomes["reward"];

/** Of some lines of the tally. */
export function selectOutcomes({ mean, count }: RowTally): Sql {
  return sql`coalesce(sum(rows), 0) AS experiences, ${mean("reward", sql`counts`)} AS mean,
    ${count("reward", sql`counts`)} AS count, ${PASS_RATE} AS pass_rate`;
}

/**
 * A line for each kind of group of which the filter keeps any row, with `groups` for how many there are. What a group
 * teaches depends on all its rows, and it is at the `step` of its first. Its findings are on all of its rollouts, and
 * count at `found_at`, the earliest step of those that are kept. The sums of `rewards`, like the counts
 * named `kept_`, are of the kept rows alone.
 */
export async function tallyGroups(selection: Selection, also = TRUE): Promise<Sql> {
  const sum = await sumOfGroups(selection, also);
  return also === TRUE ? selection.reduce(sum) : selection.query.reduce(sum.select(selection.index.rows));
}

export async function sumOfGroups(selection: Selection, also = TRUE): Promise<Sum> {
  const { where } = selection;
  const { isJudged, passes } = await selection.passRule();
  // Without a filter these repeat other aggregates, which DuckDB then works out once.
  const kept = (condition: Sql) => (where === TRUE && also === TRUE ? condition : sql`is_kept AND ${condition}`);
  const countKept = (condition: Sql) => sql`count(CASE WHEN ${kept(condition)} THEN 1 END)`;
  const ofKeptRollouts = (column: Sql) =>
    sql`CASE WHEN is_kept AND NOT ${hasAnyBit(sql`rows.obstacles`, NOT_A_ROLLOUT)} THEN rows.${column} END`;
  const kind = sql`step, size, passed, zero_variance, found_at, found, obstacles, kept_rewarded, kept_judged, kept_passed`;
  const size = sql`count(CASE WHEN is_rewarded THEN 1 END)`;
  const select = (rows: Sql) =>
    sql`SELECT ${kind}, count(*) AS groups, fsum(total) AS rewards, fsum(total * total) AS squared_rewards FROM (
        SELECT max(CASE WHEN position = group_start THEN step END) AS step, ${size} AS size,
          CASE WHEN count(CASE WHEN is_judged THEN 1 END) = ${size} THEN count(CASE WHEN passes THEN 1 END) END AS passed,
          bool_or(zero_variance) AS zero_variance, min(${ofKeptRollouts(sql`step`)}) AS found_at,
          bit_and(${ofKeptRollouts(sql`found`)}) AS found, bit_and(${ofKeptRollouts(sql`obstacles`)}) AS obstacles,
          sum(CASE WHEN ${kept(sql`is_rewarded`)} THEN reward END) AS total, ${countKept(sql`is_rewarded`)} AS kept_rewarded,
          ${countKept(sql`is_judged`)} AS kept_judged, ${countKept(sql`passes`)} AS kept_passed
        FROM (
          SELECT *, ${where} AND ${also} AS is_kept, ${IS_REWARDED} AS is_rewarded, ${isJudged} AS is_judged, ${passes} AS passes FROM ${rows}
        ) AS rows WHERE group_start IS NOT NULL GROUP BY group_start HAVING bool_or(is_kept)
      ) GROUP BY ${kind}`;
  return { name: "groups", select };
}
