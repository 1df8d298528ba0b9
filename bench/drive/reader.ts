import assert from "node:assert/strict";
import type { BrowserContext, Page } from "@playwright/test";
import { count } from "@/bench/report";
import type { Server } from "./server";
import { listGoal, PAGE_SIZE, timeAction, visit } from "./tabs";

const PAGE_NUMBER = 'input[aria-label="Page number"]';
/** Jumps land this far apart, beyond what prefetching the neighbours can reach. */
const STRIDE = 8;

export const ENDS = ["first", "last"] as const;
export type End = (typeof ENDS)[number];

/** Pages through the list in one tab, and never sees a page twice. */
export class Reader {
  private readonly requested = new Set<string | null>();
  private readonly jumps = { first: 0, last: 0 };
  private page = 1;
  private readonly lastPage: number;

  private constructor(
    private readonly server: Server,
    private readonly tab: Page,
  ) {
    this.lastPage = Math.ceil(server.dataset.rows / PAGE_SIZE);
    tab.on("request", (request) => this.requested.add(new URL(request.url()).searchParams.get("page")));
  }

  static async open(server: Server, context: BrowserContext): Promise<Reader> {
    const reader = new Reader(server, await context.newPage());
    await visit(reader.tab, server.url("experiences"));
    return reader;
  }

  /** Types the number of a page near one end of the list. */
  async jump(end: End): Promise<number> {
    const depth = ++this.jumps[end] * STRIDE;
    this.page = end === "first" ? depth : this.lastPage - depth;
    await this.tab.locator(PAGE_NUMBER).fill(String(this.page));
    assert(!this.requested.has(String(this.page)), `Page ${this.page} was fetched before the jump to it`);
    return timeAction(this.tab, { pressEnter: PAGE_NUMBER }, listGoal(this.server.dataset, this.page));
  }

  /** Turns one page away from that end. */
  turn(end: End): Promise<number> {
    this.page += end === "first" ? 1 : -1;
    const click = end === "first" ? "a[rel=next]" : "a[rel=prev]";
    return timeAction(this.tab, { click }, listGoal(this.server.dataset, this.page));
  }

  /** Goes to a page past the list's end: the same route, shell and toolbar, with no row to read or draw. */
  leaveList(): Promise<number> {
    this.page = Math.max(this.page, this.lastPage) + STRIDE;
    const push = this.server.url("experiences", { page: this.page });
    return timeAction(this.tab, { push }, { ids: [], text: `There is no page ${count(this.page)}` });
  }
}
