import { type Bench, repeat } from "@/bench/bench";
import { type IndexRun, indexRun } from "@/bench/drive/index-run";
import { count } from "@/bench/report";
import { median } from "@/bench/statistics";

const MEASURES: { key: keyof IndexRun; work: string; unit: "ms" | "MB"; budget?: number }[] = [
  { key: "time", work: "Full index", unit: "ms", budget: 11 },
  { key: "peakIndexing", work: "Peak server memory while indexing", unit: "MB", budget: 1.3 },
  { key: "peakInUse", work: "Peak server memory after five pages too", unit: "MB", budget: 1.3 },
  { key: "indexBytes", work: "Index on disk, with its write-ahead log", unit: "MB" },
];

/** Ten times the rows, of the same shape. */
export async function scaling(bench: Bench): Promise<void> {
  const { short, tenfold } = bench.datasets;
  bench.warm(short);
  const few = await repeat(Math.ceil(bench.runs / 2), () => indexRun(bench, short));
  bench.warm(tenfold);
  const many = await repeat(Math.ceil(bench.runs / 5), () => indexRun(bench, tenfold));
  for (const { key, work, unit, budget } of MEASURES) {
    const samples = few.map((run) => run[key]);
    bench.record({ work: `${work}, ${count(short.rows)} short rows`, samples, unit });
    bench.record({
      work: `${work}, ${count(tenfold.rows)} short rows`,
      samples: many.map((run) => run[key]),
      unit,
      against: { name: `${count(short.rows)} rows`, value: median(samples), budget },
    });
  }
}
