import { type JudgedVisit, outcomeOf, type RewardRange } from "@/lib/analysis/problem-outcome";
import { type Columns, inPieces } from "@/lib/model/lists";
import type { ProblemSummary, TracePoint } from "./analyses";

/** A problem as the index knows it. Its question has to be read from the source, and only a few traces are shown. */
export type IndexedProblem = Omit<ProblemSummary, "question" | "trace"> & { trace(): TracePoint[] };

/** Some or all of a problem's rollouts at one step. */
export interface VisitLine extends Pick<JudgedVisit, "step" | "rewarded" | "judged" | "passed"> {
  /** Of their rewards. */
  total: number;
  /** If the run has stray rewards: how many of theirs are not strays, and the total of those. */
  usual?: number;
  usual_total?: number;
}

/** Works out problems from their lines, one problem at a time, as a long run has millions of visits. */
export class ProblemTracer {
  readonly problems: IndexedProblem[] = [];
  /** Whether any is visited at two steps. */
  revisited = false;
  /** Of all the problems, three numbers a point. */
  private readonly points: Float64Array;
  private pointsEnd = 0;
  private visits: (JudgedVisit & Required<VisitLine>)[] = [];
  private linesRead = 0;

  /** `expected` says whose lines will come, in order. Those of a problem come in order of step. */
  constructor(
    private readonly expected: { id: string; lines: number }[],
    private readonly range: RewardRange,
  ) {
    this.points = new Float64Array(3 * expected.reduce((sum, { lines }) => sum + lines, 0));
  }

  add({ step: steps, rewarded, judged, passed, total, usual, usual_total }: Columns<VisitLine>): void {
    for (let at = 0; at < steps.length; at++) {
      const step = steps[at] ?? null;
      let visit = this.visits.at(-1);
      if (visit?.step !== step) {
        visit = {
          step,
          rewarded: 0,
          judged: 0,
          passed: 0,
          total: 0,
          usual: 0,
          usual_total: 0,
          meanReward: 0,
          usualReward: 0,
        };
        this.visits.push(visit);
      }
      visit.rewarded += rewarded[at] ?? 0;
      visit.judged += judged[at] ?? 0;
      visit.passed += passed[at] ?? 0;
      visit.total += total[at] ?? 0;
      visit.usual += usual?.[at] ?? 0;
      visit.usual_total += usual_total?.[at] ?? 0;
      visit.meanReward = visit.total / visit.rewarded;
      visit.usualReward = visit.usual * 2 > visit.rewarded ? visit.usual_total / visit.usual : visit.meanReward;
      const problem = this.expected[this.problems.length];
      if (++this.linesRead === problem?.lines) this.finish(problem.id);
    }
  }

  private finish(id: string): void {
    const { visits, points, pointsEnd: start } = this;
    let rollouts = 0;
    for (const { step, meanReward, passed, judged, rewarded } of visits) {
      rollouts += rewarded;
      if (step === null) continue;
      points[this.pointsEnd++] = step;
      points[this.pointsEnd++] = meanReward;
      points[this.pointsEnd++] = passed / judged;
    }
    const trace = traceOf(points, start, this.pointsEnd);
    this.problems.push({ id, ...outcomeOf(visits, this.range), visits: visits.length, rollouts, trace });
    this.revisited ||= this.pointsEnd - start > 3;
    [this.visits, this.linesRead] = [[], 0];
  }
}

function traceOf(points: Float64Array, start: number, end: number): () => TracePoint[] {
  return () =>
    inPieces([...points.subarray(start, end)], 3).map(([step = 0, mean = 0, rate = 0]) => [
      step,
      mean,
      Number.isNaN(rate) ? null : rate,
    ]);
}
