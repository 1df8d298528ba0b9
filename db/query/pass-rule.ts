import { IS_REWARDED } from "@/db/index/columns";
import { and, FALSE, type Sql, sql } from "@/db/index/sql";
import {
  HIGHEST_ERROR_CODE,
  LIMIT_WITH_BONUS,
  namedAsCorrectness,
  type RewardCensus,
  readFlag,
  scaleOf,
  UNIT_LIMIT,
  UNIT_PASS_RULE,
} from "@/lib/analysis/pass-rule";
import { ValueKind } from "@/lib/filter/catalog";
import { type Field, printField } from "@/lib/filter/fields";
import { fieldSql, isShortField, type SelectedValue, selectValue } from "./field-sql";
import type { Query } from "./query";

/** A flag has only a few spellings. */
const MOST_SPELLINGS = 100;

export interface PassRule {
  /** As a filter. Null if there is none, and then no row is judged. */
  text: string | null;
  /** The rewarded rows of which it can say whether they pass. */
  isJudged: Sql;
  /** Those of them that do. */
  passes: Sql;
}

export const NO_PASS_RULE: PassRule = { text: null, isJudged: FALSE, passes: FALSE };

/** A row without `flag` neither passes nor fails. */
export function readPassRule(query: Query, text: string, flag?: Field): PassRule | undefined {
  const passing = query.parseFilter("pass", text);
  if (!passing) return undefined;
  // A comparison cannot tell of a row that lacks its field. A row with no finding or tool is known to have none.
  const compared = passing.op === "compare" && passing.field !== "finding" && passing.field !== "tool" && passing.field;
  const isKnown = query.condition({
    op: "not",
    term: { op: "is", field: flag ?? (compared || "reward"), state: "null" },
  });
  const isJudged = and(IS_REWARDED, isKnown);
  return { text, isJudged, passes: and(IS_REWARDED, query.condition(passing)) };
}

/** What counts as a pass until the user says, going by the whole run. */
export async function defaultPassRule(query: Query): Promise<PassRule> {
  const chosen = await query.remember("pass rule", () => choose(query));
  return (chosen && readPassRule(query, chosen.text, chosen.flag)) ?? NO_PASS_RULE;
}

async function choose(query: Query): Promise<{ text: string; flag?: string[] } | undefined> {
  const byReward = { text: UNIT_PASS_RULE };
  if (query.index.manifest.rows.every(({ largestReward = 0 }) => largestReward <= UNIT_LIMIT)) return byReward;
  const census = await query.one<RewardCensus>(
    sql`SELECT count(*) AS "all",
      count(*) FILTER (WHERE abs(reward) <= ${UNIT_LIMIT}) AS "withinUnit",
      count(*) FILTER (WHERE abs(reward) <= ${LIMIT_WITH_BONUS}) AS "withinBonus",
      count(*) FILTER (WHERE reward <= ${HIGHEST_ERROR_CODE}) AS "errorCodes",
      count(*) FILTER (WHERE reward > ${0.5} AND reward <= ${LIMIT_WITH_BONUS}) AS high,
      count(*) FILTER (WHERE reward > 0 AND reward <= ${LIMIT_WITH_BONUS}) AS positive,
      count(*) FILTER (WHERE reward > -1 AND reward < 0) AS "partlyNegative"
      FROM ${query.index.rows} WHERE ${IS_REWARDED}`,
  );
  return (await storedFlag(query, census.all)) ?? (scaleOf(census) === "other" ? undefined : byReward);
}

/** A flag holds only true and false, or 1 and 0, perhaps as text, and at least half of the rewarded rows have it. */
async function storedFlag(query: Query, rewarded: number): Promise<{ text: string; flag: string[] } | undefined> {
  const { index } = query;
  for (const { path, kinds, mustVary } of namedAsCorrectness(index.manifest.catalog)) {
    if (!isShortField(index, path)) continue;
    const values = await query.all<SelectedValue & { rows: number }>(
      sql`SELECT number, text, count(*) AS rows
        FROM (SELECT ${selectValue(fieldSql(index, path))} FROM ${index.rows} WHERE ${IS_REWARDED})
        WHERE number IS NOT NULL OR text IS NOT NULL GROUP BY number, text LIMIT ${MOST_SPELLINGS}`,
    );
    const meanings = new Set(values.map(({ number, text }) => readFlag(number ?? text)));
    const stored = values.reduce((sum, { rows }) => sum + rows, 0);
    if (meanings.has(undefined) || stored * 2 < rewarded || (mustVary && meanings.size < 2)) continue;
    const literals = values.flatMap(({ text }) => (readFlag(text) === 1 ? JSON.stringify(text) : [])).sort();
    if (literals.length === 0 || kinds & (ValueKind.number | ValueKind.boolean))
      literals.unshift(kinds & ValueKind.number ? "1" : "true");
    const test = literals.length > 1 ? `in (${literals.join(", ")})` : `= ${literals[0]}`;
    return { text: `${printField(path)} ${test}`, flag: path };
  }
  return undefined;
}
