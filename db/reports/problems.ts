import { ADDRESS, type RowAddress } from "@/db/index/columns";
import type { Selection } from "@/db/query/selection";
import { TRENDS, type Trend } from "@/lib/analysis/problem-trend";
import { byName } from "@/lib/model/natural-order";
import type { ExperienceHead } from "@/lib/model/record";
import type { ProblemList, ProblemSummary } from "@/lib/replies/analyses";
import type { IndexedProblem } from "@/lib/replies/problem-tracer";
import { type RankingParams, ROWS_A_PAGE } from "@/lib/url/params";
import { chooseOrder } from "./parts/choose-order";
import { loadHeads } from "./parts/heads";
import { preambleOf, questionReader } from "./parts/questions";
import { firstPositions, tracesOf } from "./parts/visits";

type Order = (a: IndexedProblem, b: IndexedProblem) => number;
const byMeasure =
  (measure: "mean_reward" | "pass_rate" | "change" | "visits"): Order =>
  (a, b) =>
    (a[measure] ?? 0) - (b[measure] ?? 0);
const hardestFirst: Order = (a, b) => byMeasure("pass_rate")(a, b) || a.mean_reward - b.mean_reward;

const ORDERS: Record<string, Order> = {
  id: (a, b) => byName(a.id, b.id),
  trend: (a, b) => TRENDS.indexOf(a.trend) - TRENDS.indexOf(b.trend) || hardestFirst(a, b),
  mean_reward: byMeasure("mean_reward"),
  pass_rate: hardestFirst,
  change: byMeasure("change"),
  visits: byMeasure("visits"),
};

export async function firstHeads(selection: Selection, ids: string[]): Promise<ExperienceHead[]> {
  const first = await firstPositions(selection);
  return loadHeads(
    selection,
    await selection.index.at<RowAddress>(
      ids.map((id) => first.get(id) ?? 0),
      ADDRESS,
    ),
  );
}

export async function withQuestions(selection: Selection, problems: IndexedProblem[]): Promise<ProblemSummary[]> {
  if (problems.length === 0) return [];
  const heads = await firstHeads(
    selection,
    problems.map(({ id }) => id),
  );
  const questionIn = await questionReader(selection);
  return problems.map((problem, nth) => ({ ...problem, trace: problem.trace(), question: questionIn(heads[nth]) }));
}

export async function reportProblems(
  selection: Selection,
  params: RankingParams & { trend: Trend | null },
): Promise<ProblemList> {
  // The questions are read while the traces are worked out.
  const [{ problems: all, steps, revisited, rewardRange }] = await Promise.all([
    tracesOf(selection),
    preambleOf(selection),
  ]);
  const { text: passRule } = await selection.passRule();
  // With nothing to follow over time, the hardest come first.
  const sort = params.sort || (revisited ? "trend" : passRule === null ? "mean_reward" : "pass_rate");
  const { order, descending } = chooseOrder(ORDERS, sort);
  const kept = all
    .filter(({ trend }) => (params.trend ?? trend) === trend)
    .sort(descending ? (a, b) => order(b, a) : order);
  const trends = { forgotten: 0, "never solved": 0, unsettled: 0, learned: 0, "always solved": 0, "too few visits": 0 };
  for (const { trend } of all) trends[trend]++;
  const { page } = params;
  const items = await withQuestions(selection, kept.slice((page - 1) * ROWS_A_PAGE, page * ROWS_A_PAGE));
  return {
    total: kept.length,
    page,
    size: ROWS_A_PAGE,
    items,
    trends,
    revisited,
    steps,
    sort,
    pass_rule: passRule,
    reward_range: rewardRange,
  };
}
