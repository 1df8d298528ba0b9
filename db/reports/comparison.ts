import { IS_REWARDED } from "@/db/index/columns";
import { sql } from "@/db/index/sql";
import { Selection, type SelectionText } from "@/db/query/selection";
import type { Run } from "@/db/runs/run";
import { isEvaluationRun } from "@/lib/discovery/evaluation";
import type { Comparison } from "@/lib/replies/analyses";
import type { Answer } from "@/lib/replies/replies";
import { MAX_COMPARED } from "@/lib/url/params";
import { SEARCH_PATIENCE_MS } from "./parts/on-selection";
import { sharedProblems } from "./parts/shared-problems";
import { compareThresholds } from "./parts/thresholds";
import { tracesOf } from "./parts/visits";
import { withQuestions } from "./problems";

const MAX_DIFFERENCES = 20;

interface Choice extends SelectionText {
  problems: string[];
  against: string | null;
}

/** It is complete only once every compared run is. */
export async function reportComparison(
  selection: Selection,
  runs: Run[],
  choice: Choice,
): Promise<Comparison & Omit<Answer, "run">> {
  const otherRuns = runs.filter(
    (run) => run !== selection.query.run && run.spec.kind === "rollout" && run.status.indexed > 0,
  );
  const likely = rivalsOf(selection.query.run, otherRuns);
  const against = otherRuns.find(({ name }) => name === choice.against) ?? likely[0];
  const chosenFirst = [...new Set([against ?? [], likely, otherRuns].flat())];
  const others = await Promise.all(
    chosenFirst
      .slice(0, MAX_COMPARED - 1)
      .map(async (run) => new Selection(await selection.query.alongside(run), choice)),
  );
  await selection.query.advance(SEARCH_PATIENCE_MS);
  const rival = others.find(({ query }) => query.run === against);
  const shared = rival && !selection.query.progress ? await sharedProblems(selection, rival) : undefined;
  const search = selection.query.progress ?? shared?.progress;
  const complete = !search && selection.query.isComplete;

  const ids = choice.problems.slice(0, MAX_COMPARED);
  const traces = (await tracesOf(selection, ids)).problems.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
  const curves = await Promise.all([selection, ...others].map(rewardCurve));
  const steps = sharedSteps(curves[0]?.curve ?? [], (rival && curves[1]?.curve) ?? []);
  return {
    complete,
    search,
    thresholds: await compareThresholds(selection, runs, choice),
    traces: await withQuestions(selection, traces),
    runs: curves,
    shared_steps: steps,
    rivals: otherRuns.map(({ name }) => name),
    against: rival?.query.run.name ?? null,
    ...(rival && shared
      ? await differences(selection, rival, shared.matches, steps)
      : { shared_problems: 0, differences: [] }),
  };
}

async function rewardCurve({ query, rows }: Selection): Promise<Comparison["runs"][number]> {
  const means = await query.all<{ step: number; mean: number }>(
    sql`SELECT step, favg(reward) AS mean FROM ${rows} WHERE step IS NOT NULL AND ${IS_REWARDED} GROUP BY step ORDER BY step`,
  );
  return { run: query.run.name, curve: means.map(({ step, mean }) => [step, mean]) };
}

/** The likeliest first. An evaluation is no rival to a training run, and nor is another view of the same files. */
function rivalsOf({ spec, format }: Run, others: Run[]): Run[] {
  const isOwn = (other: Run) =>
    other.spec.file === spec.file && other.spec.label !== spec.label && Boolean(other.spec.isAside || spec.isAside);
  const likeness = (other: Run) =>
    4 * Number(other.format === format) +
    2 * Number(other.spec.label === spec.label) +
    Number(Boolean(other.spec.isAside) === Boolean(spec.isAside));
  return others
    .filter((other) => isEvaluationRun(other.spec) === isEvaluationRun(spec) && !isOwn(other))
    .sort((a, b) => likeness(b) - likeness(a));
}

/** A run that has trained longer would otherwise differ on every problem. */
function sharedSteps(...curves: [number, number][][]): Comparison["shared_steps"] {
  const first = Math.max(...curves.map((curve) => curve[0]?.[0] ?? Number.POSITIVE_INFINITY));
  const last = Math.min(...curves.map((curve) => curve.at(-1)?.[0] ?? Number.NEGATIVE_INFINITY));
  return first <= last ? [first, last] : null;
}

async function differences(
  ours: Selection,
  theirs: Selection,
  matches: Map<string, string>,
  steps: Comparison["shared_steps"],
): Promise<Pick<Comparison, "shared_problems" | "differences">> {
  const byId = new Map((await tracesOf(theirs, undefined, steps)).problems.map((problem) => [problem.id, problem]));
  const pairs = (await tracesOf(ours, undefined, steps)).problems
    .flatMap((here) => {
      const id = matches.get(here.id);
      const there = id === undefined ? undefined : byId.get(id);
      return there ? { here, there, gap: Math.abs(here.mean_reward - there.mean_reward) } : [];
    })
    .sort((a, b) => b.gap - a.gap);
  const shown = pairs.slice(0, MAX_DIFFERENCES);
  const heres = await withQuestions(
    ours,
    shown.map(({ here }) => here),
  );
  const theres = await withQuestions(
    theirs,
    shown.map(({ there }) => there),
  );
  return {
    shared_problems: pairs.length,
    differences: heres.flatMap((here, nth) => (theres[nth] ? { here, there: theres[nth] } : [])),
  };
}
