import { IS_REWARDED } from "@/db/index/columns";
import type { Columns } from "@/db/index/engine";
import { isNamed } from "@/db/index/index-reader";
import { and, FALSE, type Sql, sql, TRUE } from "@/db/index/sql";
import type { Sum } from "@/db/index/stored-sums";
import { isSampled } from "@/db/query/order";
import type { Query } from "@/db/query/query";
import { Selection } from "@/db/query/selection";
import { type JudgedVisit, outcomeOf, type RewardRange } from "@/lib/analysis/problem-outcome";
import { strayBounds } from "@/lib/analysis/strays";
import { inPieces, rangeOf } from "@/lib/model/lists";
import type { ProblemSummary, TracePoint } from "@/lib/replies/analyses";

const SAMPLED_REWARDS = 40_000;
const HAS_PROBLEM = sql`problem IS NOT NULL`;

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
  const isOfProblems = ids ? isNamed("problem", ids) : HAS_PROBLEM;
  const isWanted = within ? and(isOfProblems, sql`step BETWEEN ${within[0]} AND ${within[1]}`) : isOfProblems;
  const { where, pass } = selection.text;
  return ids
    ? traceProblems(selection, isWanted)
    : selection.query.remember(["traces", where, pass, within], () => traceProblems(selection, isWanted));
}

/** A line for each problem at each step. */
export async function sumOfVisits(selection: Selection, isWanted = HAS_PROBLEM): Promise<Sum> {
  const [{ isJudged, passes }, { rewardRange, hasStrays }] = await Promise.all([
    selection.passRule(),
    usualRewards(selection),
  ]);
  const isUsual = hasStrays ? sql`${IS_REWARDED} AND reward BETWEEN ${rewardRange[0]} AND ${rewardRange[1]}` : FALSE;
  const count = (condition: Sql) => sql`CAST(count(CASE WHEN ${condition} THEN 1 END) AS INTEGER)`;
  const total = (condition: Sql) => sql`fsum(CASE WHEN ${condition} THEN reward END)`;
  // A visit counts whole if the filter keeps any of its rows, or `reward < 0.5` would make every problem look never solved.
  const select = (rows: Sql) =>
    sql`SELECT problem, step, ${count(IS_REWARDED)} AS rewarded, ${count(isJudged)} AS judged, ${count(passes)} AS passed,
        ${count(isUsual)} AS usual, ${total(IS_REWARDED)} AS total, ${total(isUsual)} AS usual_total
      FROM ${rows} WHERE ${isWanted} GROUP BY problem, step HAVING ${count(IS_REWARDED)} > 0 AND bool_or(${selection.where})`;
  return { name: "visits", select };
}

async function traceProblems(selection: Selection, isWanted: Sql): Promise<Traces> {
  const { query, index } = selection;
  const [sum, { rewardRange }] = [await sumOfVisits(selection, isWanted), await usualRewards(selection)];
  const all = await (isWanted === HAS_PROBLEM ? selection.reduce(sum) : query.reduce(sum.select(index.rows)));
  const sizes = await query.all<{ id: string; size: number }>(
    sql`SELECT problem AS id, CAST(count(*) AS INTEGER) AS size FROM ${all} GROUP BY problem ORDER BY problem`,
  );
  const [problems, steps]: [IndexedProblem[], Set<number | null>] = [[], new Set()];
  let [visits, left, revisited]: [VisitSums[], number, boolean] = [[], sizes[0]?.size ?? 0, false];
  // A problem at a time, as a long run has millions of visits.
  for await (const some of query.columns<VisitSums>(
    sql`SELECT * EXCLUDE (problem) FROM ${all} ORDER BY problem, step NULLS FIRST`,
  )) {
    for (let at = 0; at < some.step.length; at++) {
      steps.add(addLine(visits, some, at));
      if (--left > 0) continue;
      revisited ||= visits.length > (visits[0]?.step === null ? 2 : 1);
      problems.push(toProblem(sizes[problems.length]?.id ?? "", visits, rewardRange));
      [visits, left] = [[], sizes[problems.length]?.size ?? 0];
    }
  }
  return { problems, steps: [...steps].filter((step) => step !== null).sort((a, b) => a - b), revisited, rewardRange };
}

type VisitSums = { step: number | null } & Record<
  "rewarded" | "judged" | "passed" | "total" | "usual" | "usual_total",
  number
>;

/** A visit has a line in each block that it reaches into. Gives its step. */
function addLine(visits: VisitSums[], lines: Columns<VisitSums>, at: number): number | null {
  const step = lines.step[at] ?? null;
  let visit = visits[visits.length - 1];
  if (visit?.step !== step) {
    visit = { step, rewarded: 0, judged: 0, passed: 0, total: 0, usual: 0, usual_total: 0 };
    visits.push(visit);
  }
  visit.rewarded += lines.rewarded[at] ?? 0;
  visit.judged += lines.judged[at] ?? 0;
  visit.passed += lines.passed[at] ?? 0;
  visit.total += lines.total[at] ?? 0;
  visit.usual += lines.usual[at] ?? 0;
  visit.usual_total += lines.usual_total[at] ?? 0;
  return step;
}

function toProblem(id: string, sums: VisitSums[], range: RewardRange): IndexedProblem {
  const visits = sums.map(({ step, rewarded, judged, passed, total, usual, usual_total }): JudgedVisit => {
    const meanReward = total / rewarded;
    return {
      step,
      rewarded,
      judged,
      passed,
      meanReward,
      usualReward: usual * 2 > rewarded ? usual_total / usual : meanReward,
    };
  });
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
  type Ends = Record<"least" | "most", number | null>;
  const [ofRewards, ofLines] = [
    sql`min(reward) AS least, max(reward) AS most`,
    sql`min(least) AS least, max(most) AS most`,
  ];
  return query.remember("usual rewards", async () => {
    // A share that changes with every row would leave no stored block of use.
    const isInSample = isSampled(2 ** Math.round(Math.log2(SAMPLED_REWARDS / index.total)));
    const sampled = await wholeRun(query).linesOf({
      name: "sample",
      select: (rows) =>
        sql`SELECT ${ofRewards}, list(reward) FILTER (WHERE ${isInSample}) AS sample FROM ${rows} WHERE ${IS_REWARDED}`,
    });
    const all = await query.all<Ends & { sample: number[] | null }>(sql`SELECT * FROM ${sampled}`);
    const [lowest, highest] = strayBounds(all.flatMap(({ sample }) => sample ?? []));
    const rewardRange = rangeOf(all.flatMap(({ least, most }) => [least ?? [], most ?? []].flat())) ?? [0, 0];
    if (lowest <= rewardRange[0] && rewardRange[1] <= highest) return { rewardRange, hasStrays: false };
    const usual = await wholeRun(query).linesOf({
      name: "usual",
      select: (rows) =>
        sql`SELECT ${ofRewards} FROM ${rows} WHERE ${IS_REWARDED} AND reward BETWEEN ${lowest} AND ${highest}`,
    });
    const { least, most } = await query.one<Ends>(sql`SELECT ${ofLines} FROM ${usual}`);
    return { rewardRange: [least ?? 0, most ?? 0], hasStrays: true };
  });
}

/** A line for each problem, with the position of its `first` row that meets a condition. */
export function sumOfProblems(where: Sql): Sum {
  const select = (rows: Sql) =>
    sql`SELECT problem, min(position) AS first FROM ${rows} WHERE ${where} AND ${HAS_PROBLEM} GROUP BY problem`;
  return { name: "problems", select };
}

/** By problem, the position of its first row, whatever the filter. They are in that order. */
export function firstPositions({ query }: Selection): Promise<Map<string, number>> {
  return query.remember("first positions", async () => {
    const lines = await wholeRun(query).linesOf(sumOfProblems(TRUE));
    const firsts = await query.all<{ problem: string; position: number }>(
      sql`SELECT problem, min(first) AS position FROM ${lines} GROUP BY problem ORDER BY position`,
    );
    return new Map(firsts.map(({ problem, position }) => [problem, position]));
  });
}

function wholeRun(query: Query): Selection {
  return new Selection(query, {});
}
