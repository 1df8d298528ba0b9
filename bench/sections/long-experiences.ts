import assert from "node:assert/strict";
import type { BrowserContext } from "@playwright/test";
import { type Bench, repeat } from "@/bench/bench";
import { LONG_ROWS } from "@/bench/data/datasets";
import { PROMPT_TOKENS } from "@/bench/data/rollouts";
import type { Server } from "@/bench/drive/server";
import { PAGE_SIZE, TOKEN_BOX, tabAwaiting, timeAction, visit } from "@/bench/drive/tabs";
import { count } from "@/bench/report";

const FIRST_BOX = `${TOKEN_BOX}[data-token="${PROMPT_TOKENS}"]`;

/** With `pointing`, the pointer rests on the link for a reader's pause before the click. */
async function timeClicks(server: Server, context: BrowserContext, times: number, pointing = false): Promise<number[]> {
  const tab = await context.newPage();
  const samples = await repeat(times, async (row) => {
    const id = server.dataset.idOf(row);
    const link = `[data-experience="${id}"] h2 a`;
    await visit(tab, server.url("experiences", { page: Math.floor(row / PAGE_SIZE) + 1 }));
    if (pointing) await tab.hover(link);
    return timeAction(tab, { click: link }, { ids: [id], holding: FIRST_BOX });
  });
  await tab.close();
  return samples;
}

async function timeSteps(server: Server, context: BrowserContext, times: number): Promise<number[]> {
  const { idOf } = server.dataset;
  const tab = await context.newPage();
  await visit(tab, server.url("experience", { id: idOf(0) }));
  const samples = await repeat(times, (row) =>
    timeAction(tab, { click: "a[rel=next]" }, { ids: [idOf(row + 1)], holding: FIRST_BOX }),
  );
  await tab.close();
  return samples;
}

/** From the far end of the run, which no list has shown. The browser has the scripts in its cache by now. */
function timeLoads(server: Server, context: BrowserContext, times: number, length: number): Promise<number[]> {
  return repeat(times, async (nth) => {
    const id = server.dataset.idOf(LONG_ROWS - 1 - nth);
    const { tab, load } = await tabAwaiting(context, { ids: [id], holding: FIRST_BOX });
    const { elapsed } = await load(server.url("experience", { id }));
    await tab.waitForLoadState();
    assert((await tab.locator("main").textContent())?.includes(count(length)), `${id} is not ${length} tokens long`);
    await tab.close();
    return elapsed;
  });
}

/** The mask has no heat, so these colours have never been worked out in the page. */
async function timeRecolours(server: Server, context: BrowserContext, times: number): Promise<number[]> {
  const tab = await context.newPage();
  return repeat(times, async (row) => {
    const id = server.dataset.idOf(row);
    await visit(tab, server.url("experience", { id, view: "flow", signal: "mask" }));
    const action = { select: "select:has(option[value=logprob])", value: "logprob" };
    return timeAction(tab, action, { ids: [id], holding: "[data-token][data-heat]" });
  });
}

export async function longExperiences(bench: Bench): Promise<void> {
  const cases = [
    { dataset: bench.datasets.long, length: 32_768, budget: 140 },
    { dataset: bench.datasets.longest, length: 200_000, budget: 400 },
  ];
  for (const { dataset, length, budget } of cases) {
    await bench.reopened(dataset, (server) =>
      bench.inWindow(async (context) => {
        await server.indexed();
        const what = `one ${count(length)}-token experience`;
        const clicks = await timeClicks(server, context, bench.runs * 2);
        bench.record({ work: `Open ${what}, by a click in the list`, samples: clicks, unit: "ms", budget });
        const pointed = await timeClicks(server, context, bench.runs * 2, true);
        bench.record({ work: `Open ${what}, by a click after pointing at it`, samples: pointed, unit: "ms", budget });
        const steps = await timeSteps(server, context, bench.runs * 2);
        bench.record({ work: `Open ${what}, from the one before it`, samples: steps, unit: "ms", budget });
        const loads = await timeLoads(server, context, bench.runs, length);
        bench.record({ work: `Open ${what}, by its link in a new tab`, samples: loads, unit: "ms", budget });
        const recolours = await timeRecolours(server, context, bench.runs);
        bench.record({ work: `Recolour ${what}, from mask to logprob`, samples: recolours, unit: "ms", budget: 50 });
      }),
    );
  }
}
