import { type Sql, sql } from "@/db/index/sql";
import type { Selection } from "@/db/query/selection";
import { tallyGroups } from "./tallies";

export const GROUP_CURVES = ["pass_at_k", "zero_variance", "all_pass", "all_fail"] as const;
export type GroupCurve = (typeof GROUP_CURVES)[number];

/** What each group in a line of `tallyGroups` gives to a curve. NULL where it says nothing of it. */
export function valueOfGroup(curve: GroupCurve, k: number | null): Sql {
  // The chance that k rollouts, drawn without replacement, include a pass.
  const allFail = sql`list_product(list_transform(range(least(${k}, size)), lambda drawn: greatest(size - passed - drawn, 0) / (size - drawn)))`;
  const isEven = (passes: Sql) => sql`CASE WHEN passed IS NOT NULL THEN zero_variance AND passed = ${passes} END`;
  // A group of one is a singleton, and neither has nor lacks variance.
  const ofSiblings = (flag: Sql) => sql`CASE WHEN size > 1 THEN CAST(${flag} AS DOUBLE) END`;
  return {
    pass_at_k:
      k === null
        ? sql`CAST(NULL AS DOUBLE)`
        : sql`CASE WHEN passed IS NOT NULL AND size >= ${k} THEN 1 - ${allFail} END`,
    zero_variance: ofSiblings(sql`zero_variance`),
    all_pass: ofSiblings(isEven(sql`size`)),
    all_fail: ofSiblings(isEven(sql`0`)),
  }[curve];
}

/** Of the groups with siblings. */
export async function commonestSize(selection: Selection): Promise<number | null> {
  const [commonest] = await selection.query.all<{ size: number }>(
    sql`SELECT size FROM ${await tallyGroups(selection)} WHERE size > 1 GROUP BY size
      ORDER BY sum(groups) DESC, min(coalesce(step, ${Number.NEGATIVE_INFINITY})), size LIMIT 1`,
  );
  return commonest?.size ?? null;
}
