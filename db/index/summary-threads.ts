import { availableParallelism } from "node:os";
import type { SourceRecord } from "@/lib/sources/source";
import { handOver } from "@/lib/threads/hand-over";
import { startThread, type Thread } from "@/lib/threads/threads";
import { toRows } from "./columns";
import type { Summaries, SummariserSettings } from "./summariser";
import type { SummaryService } from "./summary-service";

/** The one thread that reads and writes cannot keep more of them busy. */
const MAX_THREADS = 4;

export interface BorrowedThreads {
  count: number;
  summarise(records: SourceRecord[]): Promise<Summaries>;
  giveBack(): void;
}

/** Threads that summarise records while their owner reads and writes. Runs take turns at them, and they end after each. */
export class SummaryThreads {
  private isFree = availableParallelism() > 1;

  constructor(private readonly script: string) {}

  /** Undefined while another run has them, and for good if they cannot start, as under a container's limits. */
  async borrow(settings: SummariserSettings): Promise<BorrowedThreads | undefined> {
    if (!this.isFree) return undefined;
    this.isFree = false;
    const count = Math.min(availableParallelism(), MAX_THREADS);
    const threads = (await Promise.all(Array.from({ length: count }, () => this.start(settings)))).flat();
    if (threads.length === 0) return undefined;
    // Taking turns would not do, as a file often comes as one large batch and one small one.
    const queues = threads.map((thread) => ({ thread, records: 0 }));
    return {
      count: threads.length,
      async summarise(records) {
        if (threads.length === 0) throw new Error("the threads were given back");
        const shortest = queues.reduce((a, b) => (b.records < a.records ? b : a));
        const { unlessCrashed, service } = shortest.thread;
        shortest.records += records.length;
        const { columns, ...rest } = await unlessCrashed(service.summarise(handOver(records)));
        shortest.records -= records.length;
        return { rows: toRows(columns), ...rest };
      },
      giveBack: () => {
        for (const { thread } of threads.splice(0)) void thread.terminate();
        this.isFree = true;
      },
    };
  }

  private async start(settings: SummariserSettings): Promise<Thread<SummaryService>[]> {
    let started: Thread<SummaryService> | undefined;
    try {
      started = startThread<SummaryService>(this.script);
      await started.unlessCrashed(started.service.start(settings));
      return [started];
    } catch {
      void started?.thread.terminate();
      return [];
    }
  }
}
