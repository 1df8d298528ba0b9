import { useMemo, useState } from "react";
import { GradedAnswer } from "@/components/experience/graded-answer";
import { Reward } from "@/components/experience/reward";
import { Checkbox } from "@/components/ui/checkbox";
import { Link } from "@/components/ui/link";
import { useScope } from "@/components/ui/scope";
import { TextBlock } from "@/components/ui/text-block";
import type { ProblemDetail } from "@/lib/replies/analyses";
import { thresholdLabel } from "@/lib/replies/speculation";
import { href } from "@/lib/url/params";
import { TimelineLegend } from "./authors";
import { AlignmentNotice } from "./speculative-answer";
import { StepTexts } from "./step-texts";
import { Timeline } from "./timeline";
import { TokenSplit } from "./token-split";
import { useStepFocus } from "./use-step-focus";

type Answers = ProblemDetail["thresholds"];

/** One problem's answers at several thresholds: timelines stacked step over step, and their texts side by side. */
export function StackedAnswers({ answers }: { answers: Answers }) {
  const { scope } = useScope();
  const [selected, select] = useState<number>();
  const [maths, setMaths] = useState(false);
  const focus = useStepFocus(selected, select);
  const columns = useMemo(() => Math.max(1, ...answers.map(({ answer }) => answer.segments?.length ?? 0)), [answers]);
  const titled = answers.map((entry) => ({
    ...entry,
    key: `${entry.run} ${entry.answer.id}`,
    title: (
      <Link
        className="link font-semibold wrap-anywhere"
        title={entry.run}
        href={href.experience({ run: entry.run, pass: scope.pass, id: entry.answer.id })}
      >
        {thresholdLabel(entry)}
      </Link>
    ),
  }));
  return (
    <>
      <section aria-label="Timelines" className="panel divide-y divide-line">
        <div className="flex flex-wrap items-center justify-between gap-x-4 px-4 py-2">
          <h2 className="font-semibold">Timelines</h2>
          <TimelineLegend />
        </div>
        {titled.map(({ key, title, threshold, answer }) => (
          <div
            key={key}
            data-experience={answer.id}
            className="grid gap-x-6 px-4 py-2 lg:grid-cols-[14rem_minmax(0,1fr)]"
          >
            <div className="space-y-1 pt-1.5 text-xs text-soft">
              <h3 className="flex justify-between gap-2 text-sm">{title}</h3>
              <p>
                Reward{" "}
                <span className="font-semibold text-ink">
                  <Reward reward={answer.reward} />
                </span>
              </p>
              <GradedAnswer head={{ prediction: answer.prediction }} />
              {answer.speculation && <TokenSplit counts={answer.speculation} />}
            </div>
            <Timeline segments={answer.segments ?? []} threshold={threshold} focus={focus} columns={columns} />
          </div>
        ))}
      </section>
      <div className="flex items-center justify-between px-1">
        <h2 className="font-semibold">Answers</h2>
        <Checkbox label="Render maths" checked={maths} onChange={setMaths} />
      </div>
      <div className="side-by-side">
        {titled.map(({ key, title, answer: { segments = [], speculation, response } }) => (
          <section key={key} className="panel">
            <h3 className="border-b border-line px-4 py-2">{title}</h3>
            <AlignmentNotice segments={segments} alignment={speculation?.alignment} />
            {speculation?.alignment === "none" ? (
              <TextBlock label="Response" text={response} foldedLines={24} />
            ) : (
              <StepTexts segments={segments} focus={focus} maths={maths} scrollsAlone />
            )}
          </section>
        ))}
      </div>
    </>
  );
}
