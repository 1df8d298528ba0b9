import { answerText } from "@/components/experience/graded-answer";
import { Reward } from "@/components/experience/reward";
import { MiniTimeline } from "@/components/timeline/mini-timeline";
import { Link } from "@/components/ui/link";
import { literalText } from "@/components/ui/literal-text";
import { useScope } from "@/components/ui/scope";
import { acceptanceRate } from "@/lib/analysis/speculation";
import { formatShare } from "@/lib/model/wording";
import type { ListedAnswer } from "@/lib/replies/speculation";
import { href } from "@/lib/url/params";

interface Props {
  answers: ListedAnswer[];
  /** The step, from 1, that an answer should open on. */
  stepOf: (answer: ListedAnswer) => number | null;
}

export function AnswerRows({ answers, stepOf }: Props) {
  const { scope } = useScope();
  return (
    <>
      <thead>
        <tr>
          <th>Answer</th>
          <th>Problem</th>
          <th>Timeline: draft above, target below</th>
          <th className="text-right">Acceptance</th>
          <th className="text-right">Prediction</th>
          <th className="text-right">Ground truth</th>
          <th className="text-right">Reward</th>
        </tr>
      </thead>
      <tbody className="font-mono">
        {answers.map((answer) => {
          const {
            id,
            problem,
            question,
            segments = [],
            speculation: counts,
            prediction,
            ground_truth: truth,
            reward,
          } = answer;
          const link = href.experience({ ...scope, id, segment: stepOf(answer) });
          return (
            <tr key={id} data-experience={id}>
              <td>
                <Link className="link" href={link}>
                  {id}
                </Link>
              </td>
              <td className="fills font-sans" title={question}>
                <Link
                  className="hover:underline"
                  href={problem === undefined ? link : href.problem({ ...scope, id: problem })}
                >
                  {literalText(question) || "No text"}
                </Link>
              </td>
              <td>
                <Link className="flex items-center gap-2" href={link} tabIndex={-1}>
                  <MiniTimeline segments={segments} />
                  {counts?.alignment === "inferred" && (
                    <span className="font-sans text-2xs text-warning">inferred</span>
                  )}
                </Link>
              </td>
              <td className="text-right">
                {formatShare(
                  counts &&
                    acceptanceRate({ draft: counts.draft_tokens ?? 0, discarded: counts.discarded_tokens ?? 0 }),
                )}
              </td>
              <td className="max-w-36 truncate text-right">{answerText(prediction)}</td>
              <td className="max-w-36 truncate text-right">{answerText(truth)}</td>
              <td className="text-right">
                <Reward reward={reward} />
              </td>
            </tr>
          );
        })}
      </tbody>
    </>
  );
}
