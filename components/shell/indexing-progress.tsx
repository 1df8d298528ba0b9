import type { RunStatus } from "@/lib/model/status";
import { formatCount } from "@/lib/model/wording";

export function IndexingProgress({ run: { ready, problem, indexed, expected } }: { run: RunStatus }) {
  if (ready || problem) return null;
  const percent = expected > 0 ? Math.floor((100 * indexed) / expected) : 0;
  return (
    <>
      <p className="mr-2 text-xs whitespace-nowrap text-soft tabular-nums">
        Indexing <span className="2xl:hidden">{percent}%</span>
        <span className="max-2xl:hidden">
          {formatCount(indexed)} of {formatCount(expected)}
        </span>
      </p>
      <div
        role="progressbar"
        aria-label="Indexing"
        aria-valuenow={percent}
        className="absolute inset-x-0 -bottom-px h-0.5 bg-accent-wash"
      >
        <div
          className="h-full bg-accent transition-[width] duration-400 ease-linear"
          style={{ width: `${percent}%` }}
        />
      </div>
    </>
  );
}
