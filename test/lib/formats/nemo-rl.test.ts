import { expect, test } from "vitest";
import { findingsOf, openChecked } from "@/test/support/findings";
import { decodeLines, decodeRun, discover, pluck, writeLines } from "@/test/support/json-runs";
import { scratch } from "@/test/support/scratch";

const line = (more = {}) => ({
  ...{ content: [["q", "a"]], rewards: [1], input_lengths: [4], token_ids: [[1, 2, 3, 4, 0, 0]], idx: 0 },
  ...{
    token_loss_mask: [[0, 0, 1, 1, 0, 0]],
    generation_logprobs: [[0, 0, -1, -2, 0, 0]],
    prev_logprobs: [[0, -7, -1.5, -2, -9, -9]],
  },
  ...more,
});

test("padding is cut, and the step comes from the name", async () => {
  expect(await decodeLines([line()], "train_data_step5.jsonl")).toMatchObject([
    {
      ...{ id: "5/1", step: 5, reward: 1, prompt: "q", response: "a", tokens: [1, 2, 3, 4], prompt_length: 2 },
      signals: { mask: [0, 0, 1, 1], logprob: [null, null, -1, -2], trainer_logprob: [null, null, -1.5, -2] },
    },
  ]);
});

test("a sample that the loss leaves out is untrained, and keeps its prompt", async () => {
  const records = await decodeLines([line({ sample_loss_mask: [0] }), line({ token_loss_mask: [[0, 0, 0, 0, 0, 0]] })]);
  for (const record of records) expect(record).toMatchObject({ prompt_length: 2, signals: { mask: [0, 0, 0, 0] } });
});

test("an older file without ids keeps its text and its logprobs", async () => {
  const [record] = await decodeLines([line({ token_ids: undefined, token_loss_mask: undefined })]);
  expect(record).toMatchObject({ prompt: "q", response: "a", attributes: { generation_logprobs: [0, 0, -1, -2] } });
});

test("training and validation are two runs of one folder", async () => {
  for (const step of [10, 2]) writeLines(`logs/train_data_step${step}.jsonl`, [line(), line()]);
  const messages = [
    { role: "user", content: "q" },
    { role: "assistant", content: "a" },
  ];
  writeLines("logs/val_data_step10.jsonl", [{ content: [messages], rewards: [0], idx: 0 }]);
  const { runs, names, notes } = await discover(scratch("logs"));
  expect([names, notes]).toEqual([["logs", "logs:val"], []]);
  const [training, validation] = await Promise.all(runs.map(decodeRun));
  expect(pluck(training.records, "id")).toEqual(["2/1", "2/2", "10/1", "10/2"]);
  expect(new Set(pluck(training.records, "group")).size).toBe(2);
  expect(validation.records).toMatchObject([{ step: 10, reward: 0, messages }]);
});

test("a system message of its own is part of the prompt", async () => {
  const content = [
    "<|im_start|>system\nBe an assistant<|im_end|>\n",
    "<|im_start|>user\nq<|im_end|>\n<|im_start|>assistant\n",
    "a",
    "env",
  ];
  const [{ prompt, response }] = await decodeLines([{ content: [content], rewards: [1] }]);
  expect([prompt, response]).toEqual([content[0] + content[1], "aenv"]);
});

test("under a mask of the wrong length, the rules about masks count as not checked", async () => {
  const path = writeLines("train_data_step1.jsonl", [line(), line({ token_loss_mask: [[0, 0, 1]] })]);
  const { reasons, counts } = await findingsOf(await openChecked(path));
  expect(counts["length-mismatch"]).toBe(1);
  expect(Object.values(reasons("nothing-trained"))).toEqual([1]);
});
