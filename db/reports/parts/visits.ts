import { IS_REWARDED } from "@/db/index/columns";
import { isNamed } from "@/db/index/index-reader";
import { and, FALSE, type Sql, sql, TRUE } from "@/db/index/sql";
import type { Sum } from "@/db/index/stored-sums";
import { isSampled } from "@/db/query/order";
import type { Query } from "@/db/query/query";
import { Selection } from "@/db/query/selection";
import type { RewardRange } from "@/lib/analysis/problem-outcome";
import { strayBounds } from "@/lib/analysis/strays";
import { rangeOf } from "@/lib/model/lists";
import { type IndexedProblem, ProblemTracer, type VisitLine } from "@/lib/replies/problem-tracer";

const SAMPLED_REWARDS = 40_000;
const HAS_PROBLEM = sql`problem IS NOT NULL`;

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

interface UsualRewards {
  rewardRange: RewardRange;
  hasStrays: boolean;
}

/** A line for each problem at each step, and the rewards that it takes for usual. */
export async function sumOfVisits(selection: Selection, isWanted = HAS_PROBLEM): Promise<Sum & UsualRewards> {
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
  return { name: "visits", select, rewardRange, hasStrays };
}

async function traceProblems(selection: Selection, isWanted: Sql): Promise<Traces> {
  const { query, index } = selection;
  const { rewardRange, hasStrays, ...sum } = await sumOfVisits(selection, isWanted);
  const all = await (isWanted === HAS_PROBLEM ? selection.reduce(sum) : query.reduce(sum.select(index.rows)));
  // Numbers are sorted several times as quickly as names.
  const numbered = await query.reduce(
    sql`SELECT problem, CAST(count(*) AS INTEGER) AS lines, CAST(row_number() OVER (ORDER BY problem) AS INTEGER) AS nth
      FROM ${all} GROUP BY problem`,
  );
  const tracer = new ProblemTracer(
    await query.all(sql`SELECT problem AS id, lines FROM ${numbered} ORDER BY nth`),
    rewardRange,
  );
  const trace = async () => {
    for await (const lines of query.columns<VisitLine>(
      sql`SELECT step, rewarded, judged, passed, total ${hasStrays ? sql`, usual, usual_total` : sql``}
        FROM ${all} JOIN ${numbered} USING (problem) ORDER BY nth, step NULLS FIRST`,
    ))
      tracer.add(lines);
  };
  const [{ step: steps = [] }] = await Promise.all([
    query.allColumns<{ step: number }>(sql`SELECT DISTINCT step FROM ${all} WHERE step IS NOT NULL ORDER BY step`),
    trace(),
  ]);
  return { problems: tracer.problems, steps, revisited: tracer.revisited, rewardRange };
}

/** The range of the run's rewards, strays aside. */
function usualRewards({ query, index }: Selection): Promise<UsualRewards> {
  type Ends = Record<"least" | "most", number | null>;
  const ofRewards = sql`min(reward) AS least, max(reward) AS most`;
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
    const { least, most } = await query.one<Ends>(
      sql`SELECT ${ofRewards} FROM ${index.rows} WHERE ${IS_REWARDED} AND reward BETWEEN ${lowest} AND ${highest}`,
    );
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
