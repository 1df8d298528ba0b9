import { and, isNotNull, type SQL, sql } from "drizzle-orm";
import { experiences } from "@/db/index/schema";
import { intervalOfMean } from "@/lib/analysis/interval";
import { meanOf as meanOfList } from "@/lib/model/lists";
import type { PatternSummary } from "@/lib/replies/patterns";
import { countWhere, finite, meanOf } from "./outcome-sql";
import type { Selection } from "./selection";

const { step, position, advantage, group, id } = experiences;

/** The positions of the rows that match, the earliest step first, each with its `located`. */
export function firstMatches(
  { database, where }: Selection,
  located: SQL,
  limit: number,
): [position: number, id: string, span: string][] {
  return database.values(
    sql`SELECT ${position}, ${id}, ${located} FROM ${experiences} WHERE ${and(where, isNotNull(located))}
      ORDER BY ${step} NULLS LAST, ${position} LIMIT ${limit}`,
  );
}

/** `located` is NULL on a row that does not match. */
export function summarisePattern(selection: Selection, located: SQL): PatternSummary {
  const { database, where = sql`1` } = selection;
  const hit = isNotNull(located);
  const steps = database.all<{ step: number | null; experiences: number; matches: number }>(
    sql`SELECT ${step} AS step, count(*) AS experiences, ${countWhere(hit)} AS matches FROM ${experiences} WHERE ${where} GROUP BY 1 ORDER BY 1`,
  );
  const gaps = database
    .values<[number | null]>(
      sql`SELECT ${meanOf(advantage, hit)} - ${meanOf(advantage, sql`NOT ${hit}`)} FROM ${experiences}
        WHERE ${and(where, isNotNull(group), finite(advantage))} GROUP BY ${group}`,
    )
    .flatMap(([gap]) => gap ?? []);
  const byStep = steps.flatMap((row) => (row.step === null ? [] : { ...row, step: row.step }));
  return {
    matches: steps.reduce((sum, row) => sum + row.matches, 0),
    experiences: steps.reduce((sum, row) => sum + row.experiences, 0),
    first_step: byStep.find(({ matches }) => matches > 0)?.step ?? null,
    first_id: firstMatches(selection, located, 1)[0]?.[1] ?? null,
    advantage_gap: meanOfList(gaps),
    groups: gaps.length,
    interval: intervalOfMean(gaps),
    by_step: byStep,
  };
}

/** The groups of which the filter keeps some siblings and drops others. */
export function countCutGroups({ database, where }: Selection): number {
  if (!where) return 0;
  return database.get<{ cut: number }>(
    sql`SELECT count(*) AS cut FROM (SELECT 1 FROM ${experiences} WHERE ${and(isNotNull(group), finite(advantage))}
      GROUP BY ${group} HAVING ${countWhere(where)} BETWEEN 1 AND count(*) - 1)`,
  ).cut;
}
