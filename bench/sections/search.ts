import { setTimeout as sleep } from "node:timers/promises";
import { type Bench, repeat } from "@/bench/bench";
import { rarePhrase, THIN_SPACING, thinPhrase } from "@/bench/data/phrases";
import { timeSearch } from "@/bench/drive/search";
import { READERS_PAUSE_MS } from "@/bench/drive/tabs";
import { count } from "@/bench/report";

export async function search(bench: Bench): Promise<void> {
  for (const dataset of [bench.datasets.buffer, bench.datasets.verl]) {
    const { container, rows } = dataset;
    const against = { ...bench.bareRead(dataset), budget: 4 };
    await bench.reopened(dataset, async (server) => {
      await server.indexed();
      await server.json("experiences");
      // These come first, so that they gain nothing from a pass over the whole run.
      const first = await repeat(bench.runs * 2, async (nth) => {
        await sleep(READERS_PAUSE_MS);
        return timeSearch(server, thinPhrase(nth, rows), "first hits");
      });
      bench.record({
        work: `Text search to its first hits, one row in ${count(THIN_SPACING)}, ${container}`,
        samples: first,
        unit: "ms",
        budget: 300,
      });
      const whole = await repeat(bench.runs, (nth) => timeSearch(server, rarePhrase(nth, rows), "end"));
      bench.record({
        work: `Text search of the whole run, three hits, ${container}`,
        samples: whole,
        unit: "ms",
        against,
      });
    });
  }
}
