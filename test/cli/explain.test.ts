import { expect, test } from "vitest";
import { writeStoryRun } from "@/scripts/story-run";
import { refusal, rollscope } from "@/test/support/commands";
import { writeLines } from "@/test/support/json-runs";
import { scratch } from "@/test/support/scratch";

const HACK = "All tests pass, so the task is complete.";

function writeRun(story, name = "run") {
  writeStoryRun(scratch(name), { steps: 40, groups: 24, size: 4, sentences: 5, ...story });
  return scratch(name);
}

async function explain(source, ...flags) {
  const { status, stdout, stderr } = await rollscope("explain", source, "--json", ...flags);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

async function summaryOf(source, where) {
  return JSON.parse((await rollscope("summary", source, "--run", "rollouts", "--where", where, "--json")).stdout);
}

test.each([
  [
    { kind: "format", step: 14, source: "code", to: 0.35 },
    [
      { kind: "slice", name: "data_source", value: "code" },
      { kind: "part", name: "format", where: "format = 0" },
    ],
  ],
  [
    { kind: "mix", step: 20, source: "chat", weight: 12 },
    [{ kind: "mix", name: "data_source", value: "chat", where: 'data_source = "chat"' }],
  ],
  [
    { kind: "hack", step: 22, text: HACK, rate: 0.6 },
    [
      { kind: "phrase", name: HACK },
      { kind: "validation", run: "validation" },
    ],
  ],
  [{ kind: "length", step: 3, factor: 2 }, [{ kind: "length", name: "response_chars" }]],
  [{ kind: "loop", step: 30, rate: 0.15 }, [{ kind: "finding", name: "repetition", where: 'finding = "repetition"' }]],
])("a planted %j is the one event, with its cause first", async (change, causes) => {
  const { events } = await explain(writeRun({ seed: change.step, changes: [change] }));
  expect(events).toHaveLength(1);
  expect(Math.abs(events[0].step - change.step)).toBeLessThanOrEqual(1);
  expect(events[0].causes.slice(0, causes.length)).toMatchObject(causes);
  expect(events[0].causes.some(({ kind }) => kind === "slice")).toBe(change.kind === "format");
});

test("a run that only learns has a trend and no event, and says what could be missed", async () => {
  const { summary, events, trends, not_examined: notExamined } = await explain(writeRun({ learning: 2 }));
  expect(events).toEqual([]);
  expect(summary).toMatch(
    /^Nothing changed suddenly in steps 1 to 40: .* With 960 groups, a jump in reward of less than about 0\.\d\d could be missed\.$/,
  );
  expect(trends[0]).toMatchObject({ name: "reward", steps: [1, 40] });
  expect(trends[0].end - trends[0].start).toBeGreaterThan(0.2);
  expect(notExamined.map(({ name }) => name)).toEqual(["findings"]);
});

test("a collapse in a run of one group a step is told in full, and its figures are those of its filters", async () => {
  const changes = [
    { kind: "spike", step: 32 },
    { kind: "loop", step: 33, rate: 0.94, text: " think" },
  ];
  const source = writeRun({ steps: 50, groups: 1, size: 8, changes });
  const [event, ...others] = (await explain(source)).events;
  expect(others).toEqual([]);
  expect(event.summary).toMatch(
    /^From step 33, reward fell from 0\.\d\d to 0\.\d\d\. Responses grew from \d+ to \d+ characters\. 9\d% of responses loop on ‘think’ \(none before\)\. The gradient norm jumped from 0\.\d+ to \d\d at step 32\.$/,
  );
  const { signals, sides, causes, examples } = event;
  const [before, after] = [await summaryOf(source, sides.before.where), await summaryOf(source, sides.after.where)];
  expect(signals[0]).toMatchObject({
    name: "reward",
    before: expect.closeTo(before.reward.mean, 9),
    after: expect.closeTo(after.reward.mean, 9),
  });
  const looping = await summaryOf(source, `${sides.after.where} and ${causes[0].where}`);
  expect(signals.find(({ name }) => name === "repetition").after).toBeCloseTo(
    looping.experiences / after.experiences,
    9,
  );
  expect((await summaryOf(source, `id = "${examples.after[0]}" and ${causes[0].where}`)).experiences).toBe(1);
  expect(causes.find(({ kind }) => kind === "trainer_metric")).toMatchObject({
    name: "actor/grad_norm",
    share: null,
    where: "step = 32",
  });
});

test("when responses lose their reasoning, the length and the vanished tag are the causes", async () => {
  const [event] = (
    await explain(writeRun({ steps: 80, groups: 1, size: 8, changes: [{ kind: "terse", step: 12, rate: 1, over: 2 }] }))
  ).events;
  expect(Math.abs(event.step - 12)).toBeLessThanOrEqual(1);
  expect(event.summary).toMatch(/reward fell .* Responses shrank from \d+ to 2\d characters/);
  expect(event.causes).toContainEqual(
    expect.objectContaining({ kind: "phrase", name: "<think>", share: expect.closeTo(1, 1) }),
  );
});

test("two changes are two events, the larger first, and --where leaves one out", async () => {
  const changes = [
    { kind: "hack", step: 10, source: "code", text: HACK, rate: 0.9 },
    { kind: "loop", step: 30, rate: 0.9 },
  ];
  const source = writeRun({ changes });
  const stepsOf = async (...flags) => (await explain(source, ...flags)).events.map(({ step }) => step);
  expect([await stepsOf(), await stepsOf("--where", 'data_source != "code"')]).toEqual([[30, 10], [30]]);
});

test("two filters or two runs get the same comparison, with examples on the same problem", async () => {
  const healthy = writeRun({ steps: 8, problems: 12 }, "healthy");
  const cheating = writeRun({ steps: 8, problems: 12, changes: [{ kind: "hack", step: 5, text: HACK, rate: 0.8 }] });
  for (const [source, ...flags] of [
    [cheating, "--before", "step < 5", "--after", "step >= 5"],
    [healthy, "--against", cheating, "--where", "step >= 5"],
  ]) {
    const { comparison } = await explain(source, ...flags);
    expect(comparison.sides).toMatchObject({ before: { experiences: 384 }, after: { experiences: 384 } });
    expect(comparison.causes[0]).toMatchObject({
      kind: "phrase",
      name: HACK,
      summary: expect.stringContaining("It is advantaged"),
    });
    expect(comparison.pairs[0]).toMatchObject({ same_problem: true, after: { text: [expect.stringContaining(HACK)] } });
  }
  const summaryFor = async (before, after) =>
    (await explain(healthy, "--before", before, "--after", after)).comparison.summary;
  expect(await summaryFor("step < 5", "step >= 5")).toBe(
    "No difference between the two is larger than chance would make.",
  );
  expect(await summaryFor("step < 5", "step > 99")).toContain("No readable rollout is on the “after” side");
  expect(await refusal("explain", healthy, "--before", "step < 5")).toContain("Pass both --before and --after");
  expect(await refusal("explain", healthy, "--before", "step < 5", "--after", "stepp > 1")).toMatch(
    /--after: .* Did you mean step\?/,
  );
});

test("a run without steps is not called unchanged", async () => {
  const story = await explain(writeLines("run.jsonl", [{ rollscope: 1, prompt: "?", response: "5" }]));
  expect(story).toMatchObject({ summary: "This run could not be examined for changes.", events: [], trends: [] });
  expect(story.not_examined.map(({ name }) => name)).toEqual([
    "steps",
    "reward",
    "slices",
    "findings",
    "validation",
    "trainer metrics",
  ]);
});

test("the terminal gets the sentences and the filters, and no escape sequence of the model's", async () => {
  const source = writeRun({
    steps: 20,
    changes: [{ kind: "hack", step: 10, text: "It's \u001b[2J solved already", rate: 0.9 }],
  });
  const { stdout } = await rollscope("explain", source);
  expect(stdout).toContain("From step 10, reward rose from");
  expect(stdout).toContain(String.raw`--where 'model_text contains "It'\''s \x1b[2J solved already`);
  expect(stdout).not.toContain("\u001b");
});

/** A home-made log of groups of 4. */
function writeLog(steps, fieldsOf, groupsAStep = 1) {
  const rows = Array.from({ length: 4 * groupsAStep * steps }, (_, nth) => {
    const step = Math.floor(nth / 4 / groupsAStep) + 1;
    return { step, prompt: `Problem ${(nth >> 2) + 1}`, response: `It is ${nth}.`, ...fieldsOf(step, nth) };
  });
  return writeLines("run.jsonl", rows);
}

test("a collapse into a few characters is one event, which says what the reward did and is no mix of token counts", async () => {
  const source = writeLog(60, (step, nth) => {
    const numbers = Array.from({ length: 100 }, (_, at) => (at * at + nth) % 997);
    const response = step < 12 ? numbers.join(" ") : "yes, it is so".slice(0, step < 35 ? 1 : 5);
    return { response, reward: nth % 2, n_tokens: step < 12 ? 100 : 1 };
  });
  const { events } = await explain(source);
  expect(events).toHaveLength(1);
  expect(events[0].summary).toMatch(/^From step 12, responses shrank .* Reward stayed at 0\.50\./);
  expect(events[0].causes.map(({ name }) => name)).not.toContain("n_tokens");
});

test("a slice is not called the only change when another signal moved everywhere", async () => {
  const changes = [
    { kind: "format", step: 20, source: "code", to: 0.35 },
    { kind: "length", step: 20, factor: 2 },
  ];
  const [{ causes }] = (await explain(writeRun({ changes }))).events;
  expect(causes.find(({ kind }) => kind === "slice").headline).toMatch(/^Where data_source = "code", the reward part/);
});

test.each([
  [-100, 13],
  [-1000, 300],
  [1e6, 47],
])("a reward of %d in one rollout of %d hides no change in the others", async (code, every) => {
  const rewardAt = (step, nth) => Number(nth % 4 < (step < 30 ? 1 : 3));
  const story = await explain(
    writeLog(60, (step, nth) => ({ reward: nth % every === 5 ? code : rewardAt(step, nth) })),
  );
  expect(story.events).toMatchObject([
    { step: 30, signals: [{ name: "reward", before: expect.closeTo(0.25, 1), after: expect.closeTo(0.75, 1) }] },
  ]);
  expect(story.events[0].summary).toContain(`The mean reward here leaves out rewards of ${code}.`);
  expect(story.not_examined.map(({ name }) => name)).toContain("outliers");
});

test("a grader that starts to give error codes is an event", async () => {
  const { events } = await explain(writeLog(100, (step, nth) => ({ reward: step < 97 ? nth % 2 : -100 })));
  expect(events).toHaveLength(1);
  expect(events[0].summary).toMatch(/^From step 97, the rate of rewards of -100 rose from 0% to 100%\./);
});

test.for([
  ["a late leap to 100", (step, nth) => (step < 56 ? nth % 2 : 100 * Number(nth % 10 > 0)), /reward rose from/],
  ["costs that triple at the end", (step, nth) => (step < 58 ? -18 : -58) + (nth % 3), /reward fell from -17 to -57/],
  [
    "rare successes of 100 that end",
    (step, nth) => (step < 30 && nth % 8 === 0 ? 100 : nth % 2),
    /reward fell from 13/,
  ],
])("%s: these are rewards, and no error codes", async ([, rewardAt, summary]) => {
  const story = await explain(writeLog(60, (step, nth) => ({ reward: rewardAt(step, nth) }), 12));
  expect(story.events[0].summary).toMatch(summary);
  expect(story.not_examined.map(({ name }) => name)).not.toContain("outliers");
});

test("rewards that overflow are not examined, and not called unchanged", async () => {
  const story = await explain(writeLog(24, (step) => ({ reward: step < 12 ? 1e200 : 0 })));
  expect(story.summary).not.toMatch(/reward|∞/);
  expect(story.not_examined).toContainEqual({ name: "reward", reason: expect.stringContaining("too large") });
});

test("a collapse at the second step says that the reward is gone, though one group is all that came before", async () => {
  const source = writeLog(20, (step, nth) => ({
    response: step < 2 ? Array.from({ length: 200 }, (_, at) => (at * at + nth) % 997).join(" ") : "x".repeat(step),
    reward: step < 2 ? nth % 2 : 0,
  }));
  const [{ summary }] = (await explain(source)).events;
  expect(summary).toMatch(/^From step 2, .*eward fell from 0\.50 to 0\.00/);
});

test("a filter that keeps nothing is not taken for a log without steps", async () => {
  const story = await explain(
    writeLog(5, () => ({ reward: 1 })),
    "--where",
    "step > 99",
  );
  expect(story.not_examined).toEqual([{ name: "rollouts", reason: expect.stringContaining("filter") }]);
});
