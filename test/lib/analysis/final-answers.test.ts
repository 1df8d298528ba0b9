import { expect, test } from "vitest";
import { finalAnswerOf } from "@/lib/analysis/final-answer";
import { tallyFinalAnswers } from "@/lib/analysis/final-answers";

test.each([
  [{ response: "<answer>1</answer> or rather <answer> 2 </answer><|im_end|>" }, "2"],
  [{ response: String.raw`So $\boxed{\frac{1}{2}}$.` }, String.raw`\frac{1}{2}`],
  [{ response: String.raw`<answer>\boxed{7}</answer>` }, "7"],
  [{ response: "#### Working\n3 + 4\n#### 7" }, "7"],
  [{ response: "#### Working\nIt is <answer>7" }, null],
  [{ response: `<answer>${"long ".repeat(50)}</answer>` }, null],
  [{ response: "<answer>1</answer>", prediction: 2 }, "2"],
  [{ response: "<answer>1</answer>", prediction: null }, null],
  [{ response: "The answer is 3.\nNo, the answer is **340**.<|im_end|>" }, "340"],
  [{ response: "Add them.\n\n**Answer:** $-1.5$\n" }, "-1.5"],
  [{ response: "The answer is 3/4, or the answer is 1.5x + 1" }, null],
  [{ response: "I think the answer is 1100.\nNo, wait.\nAnswer: 1,200" }, "1200"],
  [{ response: "First try: the answer is 5.\nWait.\nThe answer is 7 apples." }, null],
  [{ response: "<think>the answer is 4</think> It is 3 apples" }, null],
  [{ response: "<think>maybe \\boxed{5}. Wait, no.</think>\nAnswer: 7" }, "7"],
  [{ response: "#### 1 Setup\n#### 2 Solve\nAnswer: 72" }, "72"],
  [{ response: "#### 3/4" }, null],
  [{ response: "#### 27.\r\n" }, "27"],
  [{ response: "**Final Answer**:\n\\(4\\).<end_of_turn>" }, "4"],
  [{ response: "72" }, null],
  [{ response: "<answer>1</answer> I hope that the answer is 2." }, "1"],
  [{}, null],
])("the final answer of %j is %j", (head, answer) => {
  expect(finalAnswerOf({ id: "a", ...head })).toBe(answer);
});

const tally = (passing: (string | null)[], failing: string[] = []) =>
  tallyFinalAnswers(
    [...passing, ...failing].map((prediction, nth) => ({
      head: { id: `r${nth}`, step: nth, prediction },
      passes: nth < passing.length,
    })),
  );
const contradictions = (passing: string[], failing?: string[]) =>
  tally(passing, failing).flatMap(({ text, contradicts }) => (contradicts ? `${text} against ${contradicts}` : []));

test("answers are counted, the commonest first", () => {
  expect(tally(["1"], ["2", "2"])).toEqual([
    { text: "2", rollouts: 2, passed: 0, steps: [1, 2], example: "r1", contradicts: null },
    { text: "1", rollouts: 1, passed: 1, steps: [0, 0], example: "r0", contradicts: null },
  ]);
  expect(tally([null, null])).toEqual([]);
});

test("a number that passed is doubted only beside another that passed as often", () => {
  expect(contradictions(["147", "147", "217"])).toEqual(["217 against 147"]);
  expect(contradictions(["1", "2"])).toEqual(["1 against 2", "2 against 1"]);
  expect(contradictions(["1"], ["2", "2"])).toEqual([]);
  expect(contradictions(["0.5", "0.50", "1/2", "3 - 2.5"])).toEqual([]);
});
