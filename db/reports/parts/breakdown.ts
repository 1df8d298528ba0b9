import { IS_REWARDED } from "@/db/index/columns";
import { identifier, NULL, sql } from "@/db/index/sql";
import { eachValue, toValue } from "@/db/query/field-sql";
import type { Selection } from "@/db/query/selection";
import { RULES } from "@/lib/checks/registry";
import { type Field, printField } from "@/lib/filter/fields";
import { valueToJson } from "@/lib/filter/values";
import { type BreakdownRow, MEANS } from "@/lib/replies/summary";
import { measureOfField } from "./measures";
import { metricsOf, type OutcomeColumns, selectOutcomes, tallyRows } from "./tallies";

/**
 * By each field in turn, numbers come first, then texts, then NaN, then the rows that have no value. A row counts under
 * each of its findings or tools. `bin` pools that many steps.
 */
export async function breakDown(selection: Selection, fields: Field[], bin?: number): Promise<BreakdownRow[]> {
  const { query, index } = selection;
  const { isJudged, passes } = await selection.passRule();
  const tally = fields.every((field) => field === "step") && (await tallyRows(selection));
  // A run that counts from 1 has bins of 1–50 and 51–100, and one that counts from 0 has 0–49 and 50–99.
  const originSql = sql`SELECT CASE WHEN min(step) >= 1 THEN 1 ELSE 0 END AS origin FROM ${index.rows}`;
  const { origin } = bin ? await query.one<{ origin: number }>(originSql) : { origin: 0 };
  const keys = fields.map((field, nth) => {
    const [number, text] = [identifier(`number_${nth}`), identifier(`text_${nth}`)];
    const value: ReturnType<typeof eachValue> =
      field === "step" && bin
        ? { number: sql`floor((step - ${origin}) / ${bin}) * ${bin} + ${origin}`, join: sql`` }
        : eachValue(index, field);
    return {
      selected: sql`CAST(${value.number ?? NULL} AS DOUBLE) AS ${number}, CAST(${value.text ?? NULL} AS VARCHAR) AS ${text}`,
      columns: sql`${number}, ${text}`,
      join: value.join,
      order:
        field === "finding"
          ? sql`list_position(ARRAY[${RULES.map(({ name }) => name)}], ${text})`
          : sql`CASE WHEN NOT isnan(${number}) THEN ${number} END, ${text}, ${number}`,
    };
  });
  const keyed = keys.reduce(
    (rows, { selected, join }) => sql`(SELECT *, ${selected} FROM ${rows} ${join})`,
    tally ? tally.table : selection.rows,
  );
  const outcomes = tally
    ? selectOutcomes(tally)
    : sql`count(*) AS experiences, favg(reward) FILTER (WHERE ${IS_REWARDED}) AS mean, count(*) FILTER (WHERE ${IS_REWARDED}) AS count,
        CAST(count(*) FILTER (WHERE ${isJudged} AND ${passes}) AS DOUBLE) / nullif(count(*) FILTER (WHERE ${isJudged}), 0) AS pass_rate`;
  const metrics = metricsOf(selection).paths;
  const meanOf = (field: Field) =>
    tally
      ? tally.mean(field, typeof field === "string" ? undefined : sql`counts`)
      : sql`favg(${measureOfField(selection, field).value})`;
  type Keys = Record<`number_${number}`, number | null> & Record<`text_${number}`, string | null>;
  const found = await query.all<OutcomeColumns & Keys & { averages: (number | null)[] }>(
    sql`SELECT ${keys.map(({ columns }) => columns)}, ${outcomes}, ARRAY[${[...MEANS, ...metrics].map(meanOf)}] AS averages
      FROM ${keyed} GROUP BY ${keys.map(({ columns }) => columns)} ORDER BY ${keys.map(({ order }) => order)}`,
  );
  return found.map((row) => {
    const { experiences, mean, count, pass_rate, averages } = row;
    const values = fields.map((field, nth) =>
      valueToJson(toValue(index, field, { number: row[`number_${nth}`] ?? null, text: row[`text_${nth}`] ?? null })),
    );
    const first = values[fields.indexOf("step")];
    const named = (some: readonly Field[], skipped: number) =>
      Object.fromEntries(some.map((field, nth) => [printField(field), averages[skipped + nth] ?? null]));
    return {
      value: values.length > 1 ? values : (values[0] ?? null),
      ...(bin && typeof first === "number" && { steps: [first, first + bin - 1] }),
      ...{ experiences, reward: { mean, count }, pass_rate },
      means: named(MEANS, 0) as BreakdownRow["means"],
      metrics: named(metrics, MEANS.length),
    };
  });
}
