import { IS_REWARDED } from "@/db/index/columns";
import type { Columns } from "@/db/index/engine";
import { isNamed } from "@/db/index/index-reader";
import { and, type Sql, sql, TRUE } from "@/db/index/sql";
import { isSampled } from "@/db/query/order";
import type { Selection } from "@/db/query/selection";
import { type JudgedVisit, outcomeOf, type RewardRange } from "@/lib/analysis/problem-outcome";
import { strayBounds } from "@/lib/analysis/strays";
import { inPieces } from "@/lib/model/lists";
import type { ProblemSummary, TracePoint } from "@/lib/replies/analyses";

const SAMPLED_REWARDS = 40_000;

/** A problem as the index knows it. Its question has to be read from the source, and only a few traces are shown. */
export type IndexedProblem = Omit<ProblemSummary, "question" | "trace"> & { trace(): TracePoint[] };

export interface Traces {
  problems: IndexedProblem[];
  /** Those at which any is visited, in order. */
  steps: number[];
  /** Whether any is visited at two steps. */
  revisited: boolean;
  rewardRange: RewardRange;
}

/** Every problem with a rewarded visit in the selection, or just those named. */
export function tracesOf(
  selection: Selection,
  ids?: string[],
  within?: [first: number, last: number] | null,
): Promise<Traces> {
  const isWanted = and(
    ids ? isNamed("problem", ids) : sql`problem IS NOT NULL`,
    within ? sql`step BETWEEN ${within[0]} AND ${within[1]}` : TRUE,
  );
  const { where, pass } = selection.text;
  return ids
    ? traceProblems(selection, isWanted)
    : selection.query.remember(["traces", where, pass, within], () => traceProblems(selection, isWanted));
}

/** A visit counts whole if the filter keeps any of its rows, or `reward < 0.5` would make every problem look never solved. */
async function traceProblems(selection: Selection, isWanted: Sql): Promise<Traces> {
  const { query, index, where } = selection;
  const [{ isJudged, passes }, { rewardRange, hasStrays }] = await Promise.all([
    selection.passRule(),
    usualRewards(selection),
  ]);
  const isUsual = sql`${IS_REWARDED} AND reward BETWEEN ${rewardRange[0]} AND ${rewardRange[1]}`;
  const count = (condition: Sql) => sql`CAST(count(CASE WHEN ${condition} THEN 1 END) AS INTEGER)`;
  const mean = (condition: Sql) => sql`favg(CASE WHEN ${condition} THEN reward END)`;
  const usualReward = hasStrays
    ? sql`CASE WHEN ${count(isUsual)} * 2 > ${count(IS_REWARDED)} THEN ${mean(isUsual)} ELSE ${mean(IS_REWARDED)} END`
    : mean(IS_REWARDED);
  const all = await query.reduce(
    sql`SELECT problem, step, ${count(IS_REWARDED)} AS rewarded, ${count(isJudged)} AS judged, ${count(passes)} AS passed,
        ${mean(IS_REWARDED)} AS "meanReward", ${usualReward} AS "usualReward"
      FROM ${index.rows} WHERE ${isWanted} GROUP BY problem, step HAVING ${count(IS_REWARDED)} > 0 AND bool_or(${where})`,
  );
  const sizes = await query.all<{ id: string; visits: number }>(
    sql`SELECT problem AS id, count(*) AS visits FROM ${all} GROUP BY problem ORDER BY problem`,
  );
  const [problems, steps]: [IndexedProblem[], Set<number | null>] = [[], new Set()];
  let [visits, revisited]: [JudgedVisit[], boolean] = [[], false];
  // A problem at a time, as a long run has millions of visits.
  for await (const some of query.columns<JudgedVisit>(
    sql`SELECT * EXCLUDE (problem) FROM ${all} ORDER BY problem, step NULLS FIRST`,
  )) {
    for (const visit of visitsIn(some)) {
      steps.add(visit.step);
      const { id = "", visits: size } = sizes[problems.length] ?? {};
      if (visits.push(visit) !== size) continue;
      revisited ||= size > (visits[0]?.step === null ? 2 : 1);
      problems.push(toProblem(id, visits, rewardRange));
      visits = [];
    }
  }
  return { problems, steps: [...steps].filter((step) => step !== null).sort((a, b) => a - b), revisited, rewardRange };
}

function visitsIn(columns: Columns<JudgedVisit>): JudgedVisit[] {
  return columns.step.map((step, at) => ({
    step,
    rewarded: columns.rewarded[at] ?? 0,
    judged: columns.judged[at] ?? 0,
    passed: columns.passed[at] ?? 0,
    meanReward: columns.meanReward[at] ?? 0,
    usualReward: columns.usualReward[at] ?? 0,
  }));
}

function toProblem(id: string, visits: JudgedVisit[], range: RewardRange): IndexedProblem {
  const points: number[] = [];
  for (const { step, meanReward, passed, judged } of visits)
    if (step !== null) points.push(step, meanReward, passed / judged);
  const rollouts = visits.reduce((sum, visit) => sum + visit.rewarded, 0);
  return { id, ...outcomeOf(visits, range), visits: visits.length, rollouts, trace: traceOf(points) };
}

/** From three numbers a point, which is how traces are kept. */
function traceOf(points: number[]): () => TracePoint[] {
  return () =>
    inPieces(points, 3).map(([step = 0, mean = 0, rate = 0]) => [step, mean, Number.isNaN(rate) ? null : rate]);
}

/** The range of the run's rewards, strays aside. */
function usualRewards({ query, index }: Selection): Promise<{ rewardRange: RewardRange; hasStrays: boolean }> {
  return query.remember("usual rewards", async () => {
    const rewards = sql`(SELECT position, reward FROM ${index.rows} WHERE ${IS_REWARDED})`;
    const all = await query.one<Record<"least" | "most", number | null> & { sample: number[] | null }>(
      sql`SELECT min(reward) AS least, max(reward) AS most,
        list(reward) FILTER (WHERE ${isSampled(SAMPLED_REWARDS / index.total)}) AS sample FROM ${rewards}`,
    );
    const [lowest, highest] = strayBounds(all.sample ?? []);
    const rewardRange: RewardRange = [all.least ?? 0, all.most ?? 0];
    if (lowest <= rewardRange[0] && rewardRange[1] <= highest) return { rewardRange, hasStrays: false };
    const isUsual = sql`reward BETWEEN ${lowest} AND ${highest}`;
    const { least, most } = await query.one<Record<"least" | "most", number | null>>(
      sql`SELECT min(reward) AS least, max(reward) AS most FROM ${rewards} WHERE ${isUsual}`,
    );
    return { rewardRange: [least ?? 0, most ?? 0], hasStrays: true };
  });
}

/** By problem, the position of its first row, whatever the filter. They are in that order. */
export function firstPositions({ query, index }: Selection): Promise<Map<string, number>> {
  return query.remember("first positions", async () => {
    const firsts = await query.all<{ problem: string; first: number }>(
      sql`SELECT problem, min(position) AS first FROM ${index.rows} WHERE problem IS NOT NULL GROUP BY problem ORDER BY first`,
    );
    return new Map(firsts.map(({ problem, first }) => [problem, first]));
  });
}
