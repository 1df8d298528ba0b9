import { ADDRESS, IS_REWARDED, type RowAddress } from "@/db/index/columns";
import { isAmong, type Sql, sql, trusted } from "@/db/index/sql";
import type { Selection } from "@/db/query/selection";
import { verdictOf } from "@/lib/analysis/group";
import { toJsonNumber } from "@/lib/model/json";
import type { GroupSummary } from "@/lib/replies/analyses";
import type { Page } from "@/lib/replies/replies";
import { type RankingParams, ROWS_A_PAGE } from "@/lib/url/params";
import { chooseOrder } from "./parts/choose-order";
import { loadHeads } from "./parts/heads";
import { questionReader } from "./parts/questions";

/** Each from all of a group's rows, whatever the filter. */
const MEASURES = {
  step: sql`min(step)`,
  mean: sql`favg(reward) FILTER (WHERE ${IS_REWARDED})`,
  spread: sql`max(reward) FILTER (WHERE ${IS_REWARDED}) - min(reward) FILTER (WHERE ${IS_REWARDED})`,
} satisfies Record<string, Sql>;

/** The groups of which the filter keeps any row. */
export async function reportGroups(
  selection: Selection,
  { page, sort }: RankingParams,
): Promise<Page<GroupSummary & { question: string }>> {
  const { query, index, where } = selection;
  const { order, descending } =
    sort === "" ? { order: sql`group_start`, descending: false } : chooseOrder(MEASURES, sort);
  const [{ total }, listed] = await Promise.all([
    query.one<{ total: number }>(sql`SELECT count(DISTINCT group_start) AS total FROM ${selection.rows}`),
    query.all<{ start: number }>(
      sql`SELECT group_start AS start FROM ${index.rows} WHERE group_start IS NOT NULL GROUP BY group_start HAVING bool_or(${where})
        ORDER BY ${order} ${trusted(descending ? "DESC" : "ASC")} NULLS LAST, start
        OFFSET ${Math.min((page - 1) * ROWS_A_PAGE, index.total)} LIMIT ${ROWS_A_PAGE}`,
    ),
  ]);
  const starts = listed.map(({ start }) => start);
  const groups = await summariseGroups(selection, starts);
  const heads = await loadHeads(selection, await index.at<RowAddress>(starts, ADDRESS));
  const questionIn = await questionReader(selection);
  return {
    total,
    page,
    size: ROWS_A_PAGE,
    items: groups.map((group, nth) => ({ ...group, question: questionIn(heads[nth]) })),
  };
}

/** By the positions of their first rows, and in that order. */
export async function summariseGroups(selection: Selection, starts: number[]): Promise<GroupSummary[]> {
  const { isJudged, passes } = await selection.passRule();
  type Totals = Omit<GroupSummary, "rewards" | "verdict"> &
    Record<"start" | "judged" | "passed", number> & { rewards: (number | null)[]; zeroVariance: boolean };
  const found = await selection.query.all<Totals>(
    sql`SELECT group_start AS start, min("group") AS id, ${MEASURES.step} AS step, min(problem) AS problem,
        list(reward ORDER BY position) FILTER (WHERE counts) AS rewards, count(*) FILTER (WHERE ${IS_REWARDED}) AS rewarded,
        ${MEASURES.mean} AS mean, ${MEASURES.spread} AS spread, count(*) FILTER (WHERE ${isJudged}) AS judged,
        count(*) FILTER (WHERE ${passes}) AS passed, bool_and(zero_variance) AS "zeroVariance"
      FROM ${selection.index.rows} WHERE ${isAmong(sql`group_start`, starts)} GROUP BY group_start`,
  );
  return found
    .sort((a, b) => starts.indexOf(a.start) - starts.indexOf(b.start))
    .map(({ start: _, judged, passed, zeroVariance, ...group }) => ({
      ...group,
      rewards: group.rewards.map((reward) => (reward === null ? null : toJsonNumber(reward))),
      verdict: verdictOf(group.rewarded, judged === group.rewarded ? passed : null, zeroVariance),
    }));
}
