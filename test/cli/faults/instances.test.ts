import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { parseLines, rollscope, startCli } from "@/test/support/cli";
import { CONTAINERS, indexedRows, indexFiles, ROWS, writeRun } from "@/test/support/containers";
import { writeLines } from "@/test/support/json-runs";
import { served } from "@/test/support/served";

function exportsAtOnce(count: number, path: string) {
  return Promise.all(Array.from({ length: count }, () => rollscope("export", path)));
}

test("twenty commands that start at once on one empty cache each export every row", async () => {
  const run = writeRun("jsonl");
  for (const result of await exportsAtOnce(20, run.path)) run.expectWhole(result);
  expect(await indexedRows()).toBe(ROWS);
  run.expectUntouched();
});

test.for(["sqlite", "gzip", "slime"] as const)("%s: instances share an index, and its repair", async (container) => {
  const run = writeRun(container);
  for (const result of await exportsAtOnce(2, run.path)) run.expectWhole(result);
  for (const file of indexFiles()) writeFileSync(file, "garbage ".repeat(1000));
  for (const result of await exportsAtOnce(2, run.path)) run.expectWhole(result);
  expect(await indexedRows()).toBe(ROWS);
  run.expectUntouched();
});

test.for(CONTAINERS)("%s: twenty readers of one server each get their own page", async (container) => {
  const run = writeRun(container);
  const server = await served(run.path);
  await expect.poll(server.status).toMatchObject({ ready: true });
  const pages = await Promise.all(
    Array.from({ length: 20 }, (_, nth) => server.get(`experiences?size=35&page=${nth + 1}`)),
  );
  expect(pages.flatMap(({ items }) => items.map(({ reward }) => reward))).toEqual(run.rewards);
  server.child.kill("SIGINT");
  expect((await server.finished).status).toBe(0);
  run.expectUntouched();
});

test("an export of a home-made folder is whole, though another instance indexes a new file meanwhile", async () => {
  const writeStep = (step: number) => {
    const rowAt = (_, nth) => ({
      step,
      prompt: `Task ${nth >> 2}`,
      response: `It is ${nth}`.repeat(200),
      reward: nth % 2,
    });
    return dirname(writeLines(`run/step_${step}.jsonl`, Array.from({ length: 200 }, rowAt)));
  };
  const [folder] = [1, 2, 3].map(writeStep);
  const slow = startCli("export", folder);
  await once(slow.child.stdout, "data");
  slow.child.stdout.pause();
  writeStep(4);
  expect(JSON.parse((await rollscope("summary", folder, "--json")).stdout).experiences).toBe(800);
  slow.child.stdout.resume();
  const { status, stdout, stderr } = await slow.finished;
  expect([status, parseLines(stdout).length], stderr).toEqual([0, 600]);
  expect(await indexedRows()).toBe(800);
});

test("a server forgets its search when another instance has indexed a replaced source first", async () => {
  const run = writeRun("jsonl", { rows: 4 });
  const server = await served(run.path);
  const hits = async () => (await server.get("experiences?where=Goodbye")).total;
  await expect.poll(server.status).toMatchObject({ checked: true });
  expect(await hits()).toBe(0);

  const line = JSON.stringify({ input: "Task", output: "Goodbye", score: 1, step: 1 });
  writeFileSync(`${run.path}.new`, `${line}\n`.repeat(6));
  server.child.kill("SIGSTOP");
  try {
    // Until the signal has been taken, it could still see the new file, and be stopped with the index locked.
    await expect
      .poll(() => execFileSync("ps", ["-o", "state=", "-p", String(server.child.pid)]).toString())
      .toMatch(/^T/);
    renameSync(`${run.path}.new`, run.path);
    expect((await rollscope("summary", run.path)).status).toBe(0);
  } finally {
    server.child.kill("SIGCONT");
  }
  await expect.poll(server.status).toMatchObject({ indexed: 6, checked: true });
  expect(await hits()).toBe(6);
});
