import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import type { Bench } from "@/bench/bench";
import { listGoal, tabAwaiting } from "@/bench/drive/tabs";

/** Long enough for what a page loads lazily, or prefetches, by itself. */
const SETTLING_MS = 2000;

/** Script files only: the inline scripts hold the page's data. */
export async function scripts(bench: Bench): Promise<void> {
  const { buffer } = bench.datasets;
  await bench.reopened(buffer, (server) =>
    bench.inWindow(async (context) => {
      await server.indexed();
      const { tab, load } = await tabAwaiting(context, listGoal(buffer, 1));
      const urls = new Set<string>();
      tab.on("request", (request) => {
        if (request.resourceType() === "script" || /\.m?js(\?|$)/.test(request.url())) urls.add(request.url());
      });
      await load(server.url("experiences"));
      await tab.locator("next-route-announcer").waitFor({ state: "attached" });
      await sleep(SETTLING_MS);
      assert(urls.size > 0, "The page loaded no scripts");
      let bytes = 0;
      for (const url of urls) {
        const response = await fetch(url);
        assert(response.ok, `${url} answered ${response.status}`);
        bytes += gzipSync(await response.arrayBuffer()).length;
      }
      const work = `JavaScript for \`/experiences\`, ${urls.size} files gzipped`;
      bench.record({ work, samples: [bytes], unit: "KB", budget: 200e3 });
    }),
  );
}
