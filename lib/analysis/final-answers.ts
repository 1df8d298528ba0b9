import { groupBy, rangeOf } from "@/lib/model/lists";
import type { ExperienceHead } from "@/lib/model/record";
import type { FinalAnswer } from "@/lib/replies/analyses";
import { finalAnswerOf, isPlainNumber } from "./final-answer";

type Answered = Pick<ExperienceHead, "id" | "step" | "prediction" | "prompt" | "response">;

/** Of a problem's rollouts. The commonest come first, and it is empty if none has a final answer. */
export function tallyFinalAnswers(rollouts: { head: Answered; passes: boolean }[]): FinalAnswer[] {
  const answers = rollouts.map(({ head, passes }) => ({ head, text: finalAnswerOf(head), passed: Number(passes) }));
  if (answers.every(({ text }) => text === null)) return [];
  // Some producers give one id to several questions.
  const doubts = [...groupBy(answers, ({ head }) => head.prompt).values()].flatMap(doubtsAmong);
  const rivals = new Map(doubts.flatMap(({ own, rival }) => own.tallies.map(({ text }) => [text, rival.text])));
  return [...groupBy(answers, ({ text }) => text)]
    .map(([text, same]) => ({
      text,
      rollouts: same.length,
      passed: passesOf(same),
      steps: rangeOf(same.flatMap(({ head }) => head.step ?? [])) ?? null,
      example: (same.find(({ passed }) => passed > 0) ?? same[0])?.head.id ?? "",
      contradicts: rivals.get(text) ?? null,
    }))
    .sort((a, b) => b.rollouts - a.rollouts || b.passed - a.passed);
}

type Tally = Pick<FinalAnswer, "text" | "passed">;

const passesOf = (tallies: Tally[]) => tallies.reduce((sum, { passed }) => sum + passed, 0);

/** Each number that passed, in all its spellings, with the other that passed most if that did so at least as often. */
export function doubtsAmong<Each extends Tally>(ofOnePrompt: Each[]) {
  const numbers = ofOnePrompt.filter(({ text, passed }) => passed > 0 && isPlainNumber(text));
  const values = [...groupBy(numbers, ({ text }) => Number(text)).values()]
    .map((tallies) => ({ tallies, text: tallies[0]?.text ?? "", passed: passesOf(tallies) }))
    .sort((a, b) => b.passed - a.passed);
  return values.flatMap((own) => {
    const rival = own === values[0] ? values[1] : values[0];
    return rival && rival.passed >= own.passed ? { own, rival } : [];
  });
}
