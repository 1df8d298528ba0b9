import { IS_REWARDED } from "@/db/index/columns";
import { sql } from "@/db/index/sql";
import type { Selection } from "@/db/query/selection";
import { LEAST_STEPS } from "@/lib/analysis/changes/course";
import { poolSteps } from "@/lib/analysis/step-ranges";
import { type StepSum, stretchesOf } from "@/lib/analysis/stretches";
import { RULES, rulesIn } from "@/lib/checks/registry";
import type { Rule } from "@/lib/checks/rule";
import { SEVERITIES, type Severity } from "@/lib/model/findings";
import type { Course, RunFigures } from "@/lib/replies/sweep";
import { separate } from "./held-out";
import { briefEvents, timelineOf } from "./timeline";

const SPARKLINE_POINTS = 20;
const NO_COURSE: Course = { mean: null, early: null, best: null, late: null };

export const UNKNOWN_FIGURES: RunFigures = {
  ...{ experiences: null, unreadable: null, steps: null, findings: null, sparkline: [], events: null },
  ...{ reward: NO_COURSE, response_chars: NO_COURSE, response_length: NO_COURSE },
};

type Combination = { found: number; rows: number };
type Measure = "reward" | "chars" | "tokens";
type StepRow = { step: number | null } & Record<"rows" | "unreadable" | Measure | `${Measure}_count`, number>;

/** A run's line in the table of runs. It takes few statements, as there may be hundreds of runs. */
export async function runFigures(selection: Selection): Promise<RunFigures> {
  const { query, rows, index } = selection;
  const byStep = await query.all<StepRow>(
    sql`SELECT step, count(*) AS rows, count(*) FILTER (WHERE unreadable) AS unreadable,
        fsum(reward) FILTER (WHERE ${IS_REWARDED}) AS reward, count(*) FILTER (WHERE ${IS_REWARDED}) AS reward_count,
        fsum(response_chars) AS chars, count(response_chars) AS chars_count,
        fsum(response_length) AS tokens, count(response_length) AS tokens_count
      FROM ${rows} GROUP BY step ORDER BY step`,
  );
  const byFindings = await query.all<Combination>(
    sql`SELECT found, count(*) AS rows FROM ${rows} WHERE NOT unreadable GROUP BY found`,
  );
  const total = (column: Exclude<keyof StepRow, "step">) => byStep.reduce((sum, row) => sum + row[column], 0);
  const sumsOf = (measure: Measure) =>
    byStep.flatMap(({ step, [measure]: sum, [`${measure}_count` as const]: count }): StepSum[] =>
      step !== null && count > 0 ? [[step, sum, count]] : [],
    );
  const courseOf = (measure: Measure): Course => {
    const count = total(`${measure}_count`);
    return { mean: count > 0 ? total(measure) / count : null, ...stretchesOf(sumsOf(measure)) };
  };
  const [trained] = await separate(selection);
  const timeline = query.run.status.ready && byStep.length >= LEAST_STEPS ? await timelineOf(trained) : undefined;
  return {
    events: timeline?.courses.length ? briefEvents(timeline) : null,
    experiences: total("rows"),
    unreadable: total("unreadable"),
    steps: index.countOf("step") > 0 ? byStep.filter(({ step }) => step !== null).length : null,
    reward: courseOf("reward"),
    response_chars: courseOf("chars"),
    response_length: courseOf("tokens"),
    findings: byFindings.length > 0 ? countFindings(byFindings) : null,
    sparkline: poolSteps(sumsOf("reward"), SPARKLINE_POINTS).map(({ first, last, count: sum, total }) => [
      (first + last) / 2,
      sum / total,
    ]),
  };
}

function countFindings(combinations: Combination[]): RunFigures["findings"] {
  const kinds = combinations.map(({ found, rows }) => ({ rules: rulesIn(found), rows }));
  const having = (wanted: Rule[]) =>
    kinds.reduce((sum, { rules, rows }) => sum + (rules.some((rule) => wanted.includes(rule)) ? rows : 0), 0);
  const faults = RULES.filter(({ severity }) => severity !== "note");
  const withSeverity = (wanted: Severity) => having(faults.filter(({ severity }) => severity === wanted));
  return {
    errors: withSeverity("error"),
    warnings: withSeverity("warning"),
    flagged: having(faults),
    rules: faults
      .map((rule) => ({ rule: rule.name, severity: rule.severity, experiences: having([rule]) }))
      .filter(({ experiences }) => experiences > 0)
      .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || b.experiences - a.experiences),
  };
}
