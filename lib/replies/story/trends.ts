import type { Course, StepMoments, StepRange } from "@/lib/analysis/changes/course";
import type { Moment } from "@/lib/analysis/changes/events";
import { type Moments, pool, shownMean } from "@/lib/analysis/changes/moments";
import { countOf } from "@/lib/model/wording";
import type { Sides, Trend } from "@/lib/replies/changes";
import { validationCause } from "./causes";
import { clauseOf, listOf, numbers, sentence, stepsIn } from "./sentences";

interface Timeline {
  steps: { step: number; groups: number }[];
  courses: Course[];
  moments: Moment[];
}

/** Each signal's steady change between the events. A rise in reward is followed by what validation did meanwhile. */
export function trendsOf({ courses, moments }: Timeline, validation: StepMoments[]): Trend[] {
  return courses.flatMap((course): Trend[] => {
    const { name, kind } = course.signal;
    const own = moments.filter(({ moved }) => moved.includes(name));
    const drift = course.driftBeside(own.map(({ step, endStep }) => [step, endStep]));
    if (!drift) return [];
    const { steps, start, end } = drift;
    const clause = clauseOf({ name, kind, before: start, after: end }, true);
    const trend = { name, kind, start, end, steps, summary: sentence(`over ${stepsIn(steps)}, ${clause}`) };
    return kind === "reward" ? [trend, ...laggingValidation(course, steps, validation)] : [trend];
  });
}

function laggingValidation(course: Course, [first, last]: StepRange, validation: StepMoments[]): Trend[] {
  const middle = (first + last) / 2;
  const [early, late]: [StepRange, StepRange] = [
    [first, (first + middle) / 2],
    [(middle + last) / 2, last],
  ];
  const own = validationAround(validation, early, late);
  const training = { ...course.signal, before: shownMean(course.within(early)), after: shownMean(course.within(late)) };
  const cause = validationCause(training, own);
  if (!cause) return [];
  const [start, end] = [shownMean(own.before), shownMean(own.after)];
  const summary = [sentence(cause.clause), ...cause.remarks].join(" ");
  return [{ name: "validation reward", kind: "validation", start, end, steps: [first, last], summary }];
}

/** Validation comes every few steps, so a stretch that has none takes the nearest on its own side. */
export function validationAround(validation: StepMoments[], before: StepRange, after: StepRange): Sides<Moments> {
  const earlier = validation.filter(({ step }) => step <= before[1]);
  const later = validation.filter(({ step }) => step >= after[0]);
  return {
    before: pool(earlier.filter(({ step }, nth) => step >= before[0] || nth === earlier.length - 1)),
    after: pool(later.filter(({ step }, nth) => step <= after[1] || nth === 0)),
  };
}

/** The whole run in a sentence or two. Where nothing was found, it says what would have been. */
export function describeRun({ steps, courses, moments }: Timeline): string {
  if (courses.length === 0) return "This run could not be examined for changes.";
  const range = stepsIn([steps[0]?.step ?? 0, steps.at(-1)?.step ?? 0]);
  if (moments.length > 0)
    return `${countOf(moments.length, "change")} ${moments.length === 1 ? "stands" : "stand"} out in ${range}.`;
  const nouns = {
    reward: "reward",
    part: "its parts",
    length: "length",
    truncated: "",
    finding: "",
    outliers: "",
    mix: "",
  };
  const followed = [...new Set(courses.flatMap(({ signal }) => nouns[signal.kind] || [])), "the findings"];
  const reward = courses.find(({ signal }) => signal.kind === "reward");
  const groups = steps.reduce((sum, each) => sum + each.groups, 0);
  const limit =
    reward && reward.signal.range[0] < reward.signal.range[1]
      ? ` With ${countOf(groups, "group")}, a jump in reward of less than about ${numbers(reward.smallestVisible)[0]} could be missed.`
      : "";
  return `Nothing changed suddenly in ${range}: no jump or slide was found in ${listOf(followed).replace(/ and (?=the findings$)/, " or ")}.${limit}`;
}
