import { sql } from "@/db/index/sql";
import type { Selection } from "@/db/query/selection";
import type { Timeline } from "@/db/reports/parts/timeline";
import { LEAST_STEPS } from "@/lib/analysis/changes/course";
import { type Combination, tallyRules } from "@/lib/checks/tally";
import { countOf } from "@/lib/model/wording";
import type { Story } from "@/lib/replies/changes";

/** What the story could not look at, so that its silence there is not taken for good news. */
export async function notExamined(
  selection: Selection,
  timeline: Timeline,
  has: Record<"validation" | "metrics", boolean>,
): Promise<Story["not_examined"]> {
  const { steps, signals, slicings, attributesLeftOut } = timeline;
  const kinds = new Set(signals.map(({ kind }) => kind));
  const total = await selection.total();
  if (total === 0)
    return [{ name: "rollouts", reason: "There are none, or none that were trained on and pass the filter." }];
  const withoutStep = total - steps.reduce((sum, { rows }) => sum + rows, 0);
  const kindsOfRows = await selection.query.all<Combination>(
    sql`SELECT CAST(NULL AS DOUBLE) AS step, found, obstacles, count(*) AS count FROM ${selection.rows} GROUP BY found, obstacles`,
  );
  // What keeps a group from being checked is on each of its rows too.
  const { rules } = tallyRules(kindsOfRows, kindsOfRows);
  const unchecked = rules.filter(({ checked }) => checked === 0).length;
  const reasons: [name: string, reason: string | false][] = [
    [
      "steps",
      steps.length === 0
        ? "No rollout has a training step. If the log has one under another name, pass it with --map step=KEY."
        : steps.length < LEAST_STEPS
          ? `There ${steps.length === 1 ? "is" : "are"} only ${countOf(steps.length, "step")}, and finding a change takes ${LEAST_STEPS}.`
          : withoutStep > 0 &&
            `${countOf(withoutStep, "rollout")} without a step ${withoutStep === 1 ? "was" : "were"} left out.`,
    ],
    ["reward", !kinds.has("reward") && "The rewards are missing, not finite, or too large to compute with."],
    ["outliers", kinds.has("outliers") && "Rewards that look like a grader's error codes are left out of the means."],
    [
      "reward parts",
      kinds.has("reward") && !kinds.has("part") && "No attribute adds up to the reward or is named like a part of it.",
    ],
    ["length", !kinds.has("length") && "Neither the responses nor their lengths are stored."],
    [
      "phrases",
      !signals.some(({ name }) => name === "response_chars") &&
        "The responses have no text. Token ids can be read with --tokenizer.",
    ],
    ["slices", slicings.length === 0 && "No attribute, such as a data source, splits the rollouts into a few sets."],
    [
      "attributes",
      attributesLeftOut > 0 && `The last ${countOf(attributesLeftOut, "attribute")} of this run's many were left out.`,
    ],
    [
      "findings",
      unchecked > 0 &&
        `${unchecked} of the ${rules.length} checks need something that this run does not store. The list of findings says what.`,
    ],
    ["validation", !has.validation && "No validation rollouts with steps and rewards were found beside the run."],
    [
      "trainer metrics",
      !has.metrics && "No table of the trainer's metrics was found beside the run. Pass one with --metrics.",
    ],
  ];
  return reasons.flatMap(([name, reason]) => (reason ? { name, reason } : []));
}
