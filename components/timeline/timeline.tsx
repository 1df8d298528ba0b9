import clsx from "clsx";
import { useEffect, useRef } from "react";
import { revealWithin } from "@/components/ui/reveal-within";
import type { Segment } from "@/lib/model/experience";
import { meanOf, rangeOf } from "@/lib/model/lists";
import { formatNumber } from "@/lib/model/wording";
import type { ThresholdBounds } from "@/lib/replies/speculation";
import { AUTHOR_CLASSES, describeStep, formatScore } from "./authors";
import type { StepFocus } from "./use-step-focus";

/** A short step still gets this share of the mean width, so that it can be read and clicked. */
const LEAST_WIDTH = 0.55;
const LEAST_STEP_PX = 7;
const MOST_FULL_DOTS = 50;
const MOST_LABELLED_STEPS = 20;

interface Props {
  segments: Segment[];
  threshold: number | null;
  bounds?: ThresholdBounds;
  focus: StepFocus;
  /** Gives every step one of this many equal columns, to line up with other timelines. */
  columns?: number;
}

/** An answer's steps from left to right: the draft's score above, and below it the lane of whoever wrote the step. */
export function Timeline({ segments, threshold, bounds, focus, columns }: Props) {
  const spans = spansOf(segments, columns);
  const scores = segments.flatMap(({ score }) => (typeof score === "number" ? score : []));
  const [least, most] = rangeOf([0, 1, threshold ?? 0, ...scores]) ?? [0, 1];
  const depth = (score: number) => (100 * (most - score)) / (most - least);
  const line = segments.flatMap(({ score }, nth) =>
    typeof score === "number" ? `${(spans[nth]?.left ?? 0) + (spans[nth]?.width ?? 0) / 2},${depth(score)}` : [],
  );
  const [above = null, atMost = null] = threshold === null ? (bounds ?? []) : [];
  const ticks = [most, least].filter((tick) => threshold === null || Math.abs(depth(tick) - depth(threshold)) > 16);
  const count = columns ?? segments.length;
  const lanes = useRef<HTMLDivElement>(null);
  const { selected } = focus;
  useEffect(() => revealWithin(lanes.current, lanes.current?.querySelectorAll("li")[selected ?? -1]), [selected]);
  return (
    <div className="flex text-2xs text-soft">
      <div aria-hidden="true" className="relative w-16 shrink-0">
        <span className="absolute top-11">Score</span>
        <div className="absolute top-4 right-2 h-20 font-mono">
          {[...ticks, ...(threshold === null ? [] : [threshold])].map((tick) => (
            <span
              key={tick}
              className={clsx(
                "absolute right-0 -translate-y-1/2",
                tick === threshold ? "font-semibold text-ink" : "text-faint",
              )}
              style={{ top: `${depth(tick)}%` }}
            >
              {formatNumber(tick, 3)}
            </span>
          ))}
        </div>
        <span className="absolute bottom-9 font-medium">Draft</span>
        <span className="absolute bottom-2 font-medium">Target</span>
      </div>
      <div ref={lanes} className={clsx("min-w-0 flex-1 overflow-x-auto", count > MOST_FULL_DOTS && "crowded")}>
        <div className="relative h-42" style={{ minWidth: count * LEAST_STEP_PX }}>
          <div className="pointer-events-none absolute inset-x-0 top-4 h-20 border-b border-line">
            {threshold !== null && (
              <div
                data-threshold={threshold}
                className="absolute inset-x-0 border-t border-dashed border-soft"
                style={{ top: `${depth(threshold)}%` }}
              />
            )}
            {(above !== null || atMost !== null) && (
              <div
                className="absolute inset-x-0 border-y border-dashed border-soft bg-wash"
                style={{ top: `${depth(atMost ?? most)}%`, bottom: `${100 - depth(above ?? least)}%` }}
              />
            )}
            <svg
              aria-hidden="true"
              className="absolute size-full overflow-visible"
              viewBox="0 0 100 100"
              preserveAspectRatio="none"
            >
              <polyline
                points={line.join(" ")}
                className="fill-none stroke-edge"
                strokeWidth={1.5}
                vectorEffect="non-scaling-stroke"
              />
            </svg>
          </div>
          <ol aria-label="Timeline">
            {segments.map((segment, nth) => (
              <li
                // biome-ignore lint/suspicious/noArrayIndexKey: steps are told apart by their order
                key={nth}
                className={clsx(
                  "@container absolute inset-y-0 rounded",
                  AUTHOR_CLASSES[segment.author],
                  focus.selected === nth ? "bg-accent/12" : focus.pointed === nth && "bg-ink/5",
                )}
                style={{ left: `${spans[nth]?.left}%`, width: `${spans[nth]?.width}%` }}
                title={describeStep(segment, nth)}
                {...focus.listeners(nth)}
              >
                {typeof segment.score === "number" && (
                  <ScoreDot
                    depth={depth(segment.score)}
                    label={count <= MOST_LABELLED_STEPS || focus.pointed === nth ? formatScore(segment) : undefined}
                  />
                )}
                {segment.author === "target" && (
                  <span className="discarded absolute inset-x-px bottom-8 h-6 rounded-sm" />
                )}
                <button
                  type="button"
                  data-author={segment.author}
                  aria-label={describeStep(segment, nth)}
                  aria-pressed={focus.selected === nth}
                  className={clsx(
                    "step-block w-[calc(100%-2px)] text-ink -outline-offset-2 aria-pressed:outline-2 aria-pressed:outline-accent",
                    segment.author === "draft" ? "bottom-8" : "bottom-1",
                    segment.text === null && "italic opacity-70",
                  )}
                >
                  {/* A number that is cut short would read as another. */}
                  <span
                    className={nth < 9 ? "@max-[11px]:hidden" : nth < 99 ? "@max-[18px]:hidden" : "@max-[25px]:hidden"}
                  >
                    {nth + 1}
                  </span>
                </button>
              </li>
            ))}
          </ol>
        </div>
      </div>
    </div>
  );
}

function ScoreDot({ depth, label }: { depth: number; label: string | undefined }) {
  return (
    <span className="absolute top-4 left-1/2 h-20">
      <span className="score-dot absolute -translate-1/2" style={{ top: `${depth}%` }} />
      <span
        className="score-label absolute z-10 -mt-1.5 -translate-x-1/2 -translate-y-full font-mono text-[0.625rem] leading-3 max-sm:hidden"
        style={{ top: `${depth}%` }}
      >
        {label}
      </span>
    </span>
  );
}

/** In percent. A step is about as wide as its text is long. */
function spansOf(segments: Segment[], columns: number | undefined): { left: number; width: number }[] {
  const lengths = segments.map(({ text }) => text?.length ?? 0);
  const floor = Math.max((meanOf(lengths) ?? 0) * LEAST_WIDTH, 1);
  const weights = lengths.map((length) => (columns ? 1 : Math.max(length, floor)));
  const total = columns ?? weights.reduce((sum, weight) => sum + weight, 0);
  let left = 0;
  return weights.map((weight) => {
    const span = { left, width: (100 * weight) / total };
    left += span.width;
    return span;
  });
}
