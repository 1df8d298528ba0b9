import { promptHashes, tracesOf } from "@/db/queries/problems";
import { Selection, type SelectionText } from "@/db/queries/selection";
import { rewardCurve } from "@/db/queries/step-curves";
import type { Run } from "@/db/runs/run";
import type { Comparison } from "@/lib/replies/analyses";
import type { Answer } from "@/lib/replies/replies";
import { MAX_COMPARED } from "@/lib/url/params";
import { SEARCH_PATIENCE_MS } from "./answer";
import { withQuestions } from "./load-problems";
import { loadThresholds } from "./load-speculation";

const MAX_DIFFERENCES = 20;
/** Only this many of the pairs that share an id but not a prompt have their questions read and compared. */
const MAX_CANDIDATES = 60;

interface Choice extends SelectionText {
  problems: string[];
  against: string | null;
}

/** It is complete only once every compared run is. */
export async function loadComparison(
  selection: Selection,
  runs: Run[],
  choice: Choice,
): Promise<Comparison & Omit<Answer, "run">> {
  const otherRuns = runs.filter(
    (run) => run !== selection.query.run && run.spec.kind === "rollout" && run.status.indexed > 0,
  );
  const isAlike = (run: Run) => Number(run.format === selection.query.run.format);
  const chosenFirst = otherRuns.toSorted(
    (a, b) => Number(b.name === choice.against) - Number(a.name === choice.against) || isAlike(b) - isAlike(a),
  );
  const others = await Promise.all(
    chosenFirst
      .slice(0, MAX_COMPARED - 1)
      .map(async (run) => new Selection(await selection.query.alongside(run), choice)),
  );
  await selection.query.advance(SEARCH_PATIENCE_MS);
  const search = selection.query.progress;
  const complete = !search && selection.query.run.status.ready && others.every(({ query }) => query.run.settled);

  const ids = choice.problems.slice(0, MAX_COMPARED);
  const traces = tracesOf(selection, ids).problems.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
  const [rival] = others;
  const curves = [selection, ...others].map((each) => ({ run: each.query.run.name, curve: rewardCurve(each) }));
  const steps = sharedSteps(curves[0]?.curve ?? [], curves[1]?.curve ?? []);
  return {
    complete,
    search,
    thresholds: await loadThresholds(selection, runs, choice),
    traces: await withQuestions(selection, traces),
    runs: curves,
    shared_steps: steps,
    rivals: otherRuns.map(({ name }) => name),
    against: rival?.query.run.name ?? null,
    ...(rival ? await differences(selection, rival, steps) : { shared_problems: 0, differences: [] }),
  };
}

/** A run that has trained longer would otherwise differ on every problem. */
function sharedSteps(...curves: [number, number][][]): Comparison["shared_steps"] {
  const first = Math.max(...curves.map((curve) => curve[0]?.[0] ?? Number.POSITIVE_INFINITY));
  const last = Math.min(...curves.map((curve) => curve.at(-1)?.[0] ?? Number.NEGATIVE_INFINITY));
  return first <= last ? [first, last] : null;
}

/** Problems match by their prompt's ids. Failing that, as under another template, by their id and their question. */
async function differences(
  ours: Selection,
  theirs: Selection,
  steps: Comparison["shared_steps"],
): Promise<Pick<Comparison, "shared_problems" | "differences">> {
  const [ourHashes, theirHashes] = [promptHashes(ours), promptHashes(theirs)];
  const theirTraces = tracesOf(theirs, undefined, steps).problems;
  const byId = new Map(theirTraces.map((problem) => [problem.id, problem]));
  const byPrompt = new Map(theirTraces.map((problem) => [theirHashes.get(problem.id), problem]));
  const pairs = tracesOf(ours, undefined, steps)
    .problems.flatMap((here) => {
      const hash = ourHashes.get(here.id);
      const sameId = byId.get(here.id);
      const samePrompt = hash ? (theirHashes.get(here.id) === hash && sameId) || byPrompt.get(hash) : undefined;
      const there = samePrompt ?? sameId;
      return there
        ? [{ here, there, certain: Boolean(samePrompt), gap: Math.abs(here.mean_reward - there.mean_reward) }]
        : [];
    })
    .sort((a, b) => b.gap - a.gap);
  const candidates = [
    ...pairs.filter(({ certain }) => certain).slice(0, MAX_DIFFERENCES),
    ...pairs.filter(({ certain }) => !certain).slice(0, MAX_CANDIDATES),
  ].sort((a, b) => b.gap - a.gap);
  const heres = await withQuestions(
    ours,
    candidates.map(({ here }) => here),
  );
  const theres = await withQuestions(
    theirs,
    candidates.map(({ there }) => there),
  );
  const confirmed = candidates.flatMap(({ certain }, nth) => {
    const [here, there] = [heres[nth], theres[nth]];
    return here && there && (certain || (here.question !== "" && here.question === there.question))
      ? [{ here, there, certain }]
      : [];
  });
  return {
    shared_problems: pairs.filter(({ certain }) => certain).length + confirmed.filter(({ certain }) => !certain).length,
    differences: confirmed.slice(0, MAX_DIFFERENCES).map(({ here, there }) => ({ here, there })),
  };
}
