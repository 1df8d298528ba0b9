"use client";

import { useMemo } from "react";
import { Link } from "@/components/ui/link";
import { literalText } from "@/components/ui/literal-text";
import { useScope } from "@/components/ui/scope";
import { StateMessage } from "@/components/ui/state-message";
import { TablePanel } from "@/components/ui/table-panel";
import { countOf, formatCount, formatSteps } from "@/lib/model/wording";
import type { DoubtfulAnswers } from "@/lib/replies/analyses";
import { deserialize, type Serialized } from "@/lib/replies/replies";
import { href } from "@/lib/url/params";

const METHOD =
  "A final answer is the grader's stored prediction, or else what the response marks with <answer> or \\boxed{}, " +
  "or else the number after its last ####, “Answer:” or “answer is”. Only plain numbers are compared.";

export function AnswersPage({ list: serialized }: { list: Serialized<DoubtfulAnswers> }) {
  const { scope } = useScope();
  const { items, passed, compared } = useMemo(() => deserialize(serialized), [serialized]);
  const coverage =
    passed === 0
      ? "No rollout here both passes and belongs to a problem."
      : `${formatCount(compared)} of ${countOf(passed, "passing rollout")} could be compared, which takes two with the same prompt that end on a number.`;
  if (items.length === 0) {
    return (
      <StateMessage
        title={compared > 0 ? "No problem passed with two different numbers" : "There is nothing to compare"}
      >
        <p>{coverage}</p>
        <p>{METHOD}</p>
        <Link className="button text-ink" href={href.problems(scope)}>
          All problems
        </Link>
      </StateMessage>
    );
  }
  return (
    <div className="page space-y-2">
      <h1 className="sr-only">Doubtful answers</h1>
      <TablePanel
        title="Doubtful answers"
        stacks
        aside={
          <p className="text-xs text-soft">
            Each passed, and so did another number. Unless both are right, the grader is rewarding a wrong answer.
          </p>
        }
        note={`${coverage} ${METHOD}`}
      >
        <thead>
          <tr>
            <th>Problem</th>
            <th>Question</th>
            <th className="text-right">Answer</th>
            <th className="text-right">Passed</th>
            <th className="pl-10 text-right">Other answer</th>
            <th className="text-right">Passed</th>
            <th className="pl-10 text-right">Steps</th>
            <th>Example</th>
          </tr>
        </thead>
        <tbody className="font-mono">
          {items.map(({ problem, question, text, passed, steps, example, token, rival }) => (
            <tr key={example}>
              <td>
                <Link className="link" href={href.problem({ ...scope, id: problem })}>
                  {problem}
                </Link>
              </td>
              <td className="fills font-sans" title={question}>
                {literalText(question) || "No text"}
              </td>
              <td className="max-w-48 truncate text-right font-semibold text-warning" data-label="Answer">
                {text}
              </td>
              <td className="text-right" data-label="Passed">
                {formatCount(passed)}
              </td>
              <td className="max-w-48 truncate text-right font-semibold" data-label="Other answer">
                {rival.text}
              </td>
              <td className="text-right" data-label="Passed">
                {formatCount(rival.passed)}
              </td>
              <td className="text-right" data-label="Steps">
                {formatSteps(steps)}
              </td>
              <td>
                <Link
                  className="link"
                  href={href.experience({ ...scope, id: example, token, find: token === null ? text : "" })}
                >
                  {example}
                </Link>
              </td>
            </tr>
          ))}
        </tbody>
      </TablePanel>
    </div>
  );
}
