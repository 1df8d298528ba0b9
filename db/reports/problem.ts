import { IS_REWARDED } from "@/db/index/columns";
import { isNamed } from "@/db/index/index-reader";
import { sql } from "@/db/index/sql";
import type { Selection } from "@/db/query/selection";
import type { Run } from "@/db/runs/run";
import { extremesOf } from "@/lib/analysis/by-reward";
import { thinned } from "@/lib/model/lists";
import type { ProblemDetail } from "@/lib/replies/analyses";
import { missing } from "./links/missing";
import { loadFinalAnswers } from "./parts/final-answers";
import { loadHeads, withEarlierTurns } from "./parts/heads";
import { questionReader } from "./parts/questions";
import { answersAcrossRuns } from "./parts/thresholds";
import { tracesOf } from "./parts/visits";
import { firstHeads } from "./problems";

const MAX_POINTS = 5000;
const ANSWERS_A_SIDE = 4;

export async function reportProblem(selection: Selection, runs: Run[], id: string | null): Promise<ProblemDetail> {
  const { query, index, where } = selection;
  const [problem] = id === null ? [] : (await tracesOf(selection, [id])).problems;
  if (!problem) throw missing(query.run, "problem", id);
  // The rewarded rows of the visits of which the filter keeps any row.
  const rollouts = await query.all<{ id: string; step: number | null; reward: number; position: number }>(
    sql`SELECT id, step, reward, position FROM (
        SELECT *, bool_or(${where}) OVER (PARTITION BY step) AS is_kept FROM ${index.rows} WHERE ${isNamed("problem", [problem.id])}
      ) WHERE is_kept AND ${IS_REWARDED} ORDER BY step NULLS FIRST, position`,
  );
  const positionsOf = (some: typeof rollouts) => some.map(({ position }) => position);
  const answersAt = async (at: number | null | undefined) => {
    const shown = extremesOf(
      rollouts.filter(({ step }) => step === at),
      ({ reward }) => reward,
      ANSWERS_A_SIDE,
    );
    return Promise.all(
      (await withEarlierTurns(selection, positionsOf(shown))).map((turns) => loadHeads(selection, turns)),
    );
  };
  const [firstStep, lastStep] = [rollouts[0]?.step, rollouts.at(-1)?.step];
  const [first] = await firstHeads(selection, [problem.id]);
  const questionIn = await questionReader(selection);
  return {
    ...problem,
    trace: problem.trace(),
    question: questionIn(first),
    prompt: first?.prompt,
    ground_truth: first?.ground_truth,
    thresholds: await answersAcrossRuns(selection, runs, problem.id),
    points: thinned(rollouts, rollouts.length / MAX_POINTS).map((each) => [each.id, each.step, each.reward]),
    final_answers: await loadFinalAnswers(selection, positionsOf(rollouts)),
    earliest: await answersAt(firstStep),
    latest: lastStep === firstStep ? [] : await answersAt(lastStep),
  };
}
