import { IS_REWARDED } from "@/db/index/columns";
import type { IndexReader } from "@/db/index/index-reader";
import { hasAnyBit, isAmong, NULL, not, type Sql, sql } from "@/db/index/sql";
import { fieldSql, hasFinding, isShortField, toValue } from "@/db/query/field-sql";
import { isSampled } from "@/db/query/order";
import type { Selection } from "@/db/query/selection";
import { deviationOf, type FoundPart, findParts, findSlicings } from "@/lib/analysis/changes/attributes";
import { errorCodesIn } from "@/lib/analysis/changes/error-codes";
import { lengthSignal, rateSignal, rewardSignal, type Signal } from "@/lib/analysis/changes/signal";
import { rulesIn } from "@/lib/checks/registry";
import { zeroVariance } from "@/lib/checks/rules/zero-variance";
import { blockersOf } from "@/lib/checks/tally";
import { isScalar } from "@/lib/filter/catalog";
import { type Field, printField } from "@/lib/filter/fields";
import { LABEL } from "@/lib/model/annotation";
import { rangeOf } from "@/lib/model/lists";

const SAMPLED_ROWS = 1500;
const MOST_ATTRIBUTES = 48;

/** A signal, and how a row of any run gives it. */
export interface Measured extends Signal {
  /** A finite number, or NULL. */
  of(index: IndexReader): Sql;
  field?: Field;
  part?: FoundPart;
}

export interface Examined {
  signals: Measured[];
  /** The attributes that the rollouts can be sliced by, and how many values each has in the sample. */
  slicings: { field: Field; count: number }[];
  attributesLeftOut: number;
}

/** What can be followed in these rollouts. The attributes are the first selection's. */
export async function chooseSignals(...selections: [Selection, ...Selection[]]): Promise<Examined> {
  const [{ index }] = selections;
  const scalars = index.manifest.catalog.filter((entry) => isScalar(entry) && isShortField(index, entry.path));
  const paths = scalars.slice(0, MOST_ATTRIBUTES).map(({ path }) => path);
  const surveys = await Promise.all(selections.map((selection) => survey(selection, ["step", "reward", ...paths])));
  const sample = surveys.flatMap(({ rows }) => rows);
  const [steps = [], sampled = [], ...columns] = ["step", "reward", ...paths].map((_, nth) =>
    sample.map((row) => row[nth]),
  );
  const finite = (values: unknown[]) => values.filter(Number.isFinite).map(Number);
  const codes = errorCodesIn(finite(sampled), finite(surveys.flatMap(({ least, most }) => [least, most])));
  const rewards = sampled.map((reward) => (codes.includes(Number(reward)) ? undefined : reward));
  const isOutlier = isAmong(sql`reward`, codes);
  const attributes = paths.map((path, nth) => ({ path, values: columns[nth] ?? [] }));
  const parts = findParts(
    attributes.filter((_, nth) => scalars[nth]?.column !== LABEL),
    rewards,
  );
  const has = (count: "rewarded" | "chars" | "tokens" | "truncated") => surveys.every((each) => each[count] > 0);

  const numberIn =
    (field: Field, isKept = sql`TRUE`) =>
    (index: IndexReader) => {
      const value = sql`CAST(${fieldSql(index, field).number ?? NULL} AS DOUBLE)`;
      return sql`CASE WHEN ${isKept} AND isfinite(${value}) THEN ${value} END`;
    };
  const ofReward = (field: Field, kind: "reward" | "part", values: number[]): Measured => ({
    ...rewardSignal(printField(field), kind, rangeOf(values) ?? [0, 1], deviationOf(values)),
    ...{ field, of: numberIn(field, sql`counts AND ${not(isOutlier)}`) },
  });
  const length = has("chars") ? "response_chars" : has("tokens") ? "response_length" : undefined;
  const rules = [...new Set(surveys.flatMap(({ found }) => rulesIn(found)))];
  const signals: (Measured | false | undefined)[] = [
    has("rewarded") && ofReward("reward", "reward", finite(rewards)),
    codes.length > 0 && {
      ...rateSignal(`rewards of ${codes.join(" or ")}`, "outliers"),
      of: () => sql`CASE WHEN ${IS_REWARDED} THEN CAST(${isOutlier} AS DOUBLE) END`,
    },
    ...parts.map((part) => ({ ...ofReward(part.path, "part", part.values), part })),
    length && { ...lengthSignal(length), field: length, of: numberIn(length) },
    has("truncated") && { ...rateSignal("truncated", "truncated"), of: numberIn("truncated") },
    ...rules.map((rule) => ({
      ...rateSignal(rule.name, "finding"),
      follows: rule === zeroVariance,
      of: () =>
        sql`CASE WHEN NOT ${hasAnyBit(sql`obstacles`, blockersOf(rule))} THEN CAST(${hasFinding([rule])} AS DOUBLE) END`,
    })),
  ];
  const partValues = new Set(parts.map(({ path }) => path.at(-1)));
  const slicings = findSlicings(
    attributes.filter(({ path }) => !partValues.has(path.at(-1))),
    steps,
    sampled,
  );
  return {
    // The squares of a huge reward overflow.
    signals: signals.filter((signal): signal is Measured => Boolean(signal && Number.isFinite(signal.scale))),
    slicings: slicings.map(({ path, count }) => ({ field: path, count })),
    attributesLeftOut: scalars.length - paths.length,
  };
}

/** Which signals the rollouts have, and some fields of an even sample of them. */
async function survey({ query, index, rows }: Selection, fields: Field[]) {
  type Counts = Record<"total" | "rewarded" | "chars" | "tokens" | "truncated" | "found", number>;
  const counts = await query.one<Counts & Record<"least" | "most", number | null>>(
    sql`SELECT count(*) AS total, count(*) FILTER (WHERE ${IS_REWARDED}) AS rewarded, count(response_chars) AS chars,
      min(reward) FILTER (WHERE ${IS_REWARDED}) AS least, max(reward) FILTER (WHERE ${IS_REWARDED}) AS most,
      count(response_length) AS tokens, count(*) FILTER (WHERE truncated) AS truncated, coalesce(bit_or(found), 0) AS found FROM ${rows}`,
  );
  const values = fields.map((field) => fieldSql(index, field));
  // As JSON, which costs the main thread far less than a value for each.
  const inJson = (ofRow: Sql[]) => sql`to_json(list(ARRAY[${ofRow}] ORDER BY position))`;
  const sample = await query.one<Record<"numbers" | "texts", string | null>>(
    sql`SELECT ${inJson(values.map(({ number = NULL }) => sql`CASE WHEN isfinite(CAST(${number} AS DOUBLE)) THEN CAST(${number} AS DOUBLE) END`))} AS numbers,
        ${inJson(values.map(({ text = NULL }) => sql`CAST(${text} AS VARCHAR)`))} AS texts
      FROM ${rows} WHERE counts AND NOT unreadable AND ${isSampled(SAMPLED_ROWS / counts.total)}`,
  );
  const numbers: (number | null)[][] = JSON.parse(sample.numbers ?? "[]");
  const texts: (string | null)[][] = JSON.parse(sample.texts ?? "[]");
  return {
    ...counts,
    rows: numbers.map((ofRow, row) =>
      fields.map((field, nth) =>
        toValue(index, field, { number: ofRow[nth] ?? null, text: texts[row]?.[nth] ?? null }),
      ),
    ),
  };
}
