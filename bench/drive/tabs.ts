import { setTimeout as sleep } from "node:timers/promises";
import type { BrowserContext, Page } from "@playwright/test";
import type { Dataset } from "@/bench/data/datasets";
import { range } from "@/bench/data/rollouts";
import { type Action, type Goal, type Painted, timeToPaint } from "./in-page";

export const VIEWPORT = { width: 1440, height: 900 };
export const PAGE_SIZE = 5;
export const TOKEN_BOX = ".token-boxes [data-token]";
/** A reader looks at a page for longer, but this is enough for its neighbours to be prefetched. */
export const READERS_PAUSE_MS = 400;

/** Chromium keeps both cores busy for a while after it opens a tab, and the budgets are for one that is open. */
const SETTLING_MS = 1500;

export function listGoal({ container, rows, idOf }: Dataset, page: number): Goal {
  const first = (page - 1) * PAGE_SIZE;
  const ids = range(Math.min(PAGE_SIZE, rows - first), first).map(idOf);
  return { ids, holding: container === "SQLite" ? TOKEN_BOX : undefined };
}

/** A blank tab that will time whatever it loads, from before the page's own scripts run. */
export async function tabAwaiting(context: BrowserContext, goal: Goal) {
  const tab = await context.newPage();
  await tab.addInitScript(`globalThis.painted = (${timeToPaint})(${JSON.stringify({ goal })})`);
  await sleep(SETTLING_MS);
  const load = async (url: string) => {
    await tab.goto(url, { waitUntil: "commit" });
    return tab.evaluate<Painted>("globalThis.painted");
  };
  return { tab, load };
}

/** Goes to a page and waits until React has taken it over, so that clicks are heard. */
export async function visit(tab: Page, url: string): Promise<void> {
  await tab.goto(url);
  await tab.locator("next-route-announcer").waitFor({ state: "attached" });
}

/** Milliseconds from an action to the painted goal, after a reader's pause. */
export async function timeAction(tab: Page, action: Action, goal: Goal): Promise<number> {
  await sleep(READERS_PAUSE_MS);
  return (await tab.evaluate(timeToPaint, { goal, action })).elapsed;
}
