import { type KeyboardEvent, type PointerEvent, type RefObject, useDeferredValue, useMemo, useState } from "react";
import { SEVERITY_CLASSES } from "@/components/findings/finding-badge";
import { type Bucket, profileSignal } from "@/lib/analysis/signal-profile";
import { signalAt } from "@/lib/model/experience";
import { signalKind } from "@/lib/model/signals";
import { formatCount, formatNumber, formatSignal } from "@/lib/model/wording";
import type { Sequence } from "@/lib/tokens/sequence";
import { isWithin, type Range } from "@/lib/tokens/token-text";
import { StripMarks } from "./strip-marks";
import { useVisibleTokens } from "./use-visible-tokens";

/** Few enough that a bucket, and so a lone spike, is at least two pixels tall on a laptop. */
const BUCKETS = 240;
const TALLEST_BUCKET_PX = 10;

interface Props {
  sequence: Sequence;
  /** A signal's name, or `mask` for the mask alone. */
  signal: string;
  range: Range;
  surface: RefObject<HTMLElement | null>;
  selected: number | undefined;
  hits: Uint8Array | undefined;
  onSelect: (index: number) => void;
}

/** The signal by position, top to bottom. It shows where the reader is, and a click goes to the token. */
export function SignalStrip({ sequence, signal: chosen, range, surface, selected, hits, onSelect }: Props) {
  // A new signal is read from end to end, which the tokens on screen need not wait for.
  const signal = useDeferredValue(chosen);
  const buckets = useMemo(() => profileSignal(sequence, signal, range, BUCKETS), [sequence, signal, range]);
  const visible = useVisibleTokens(surface);
  const [pointed, setPointed] = useState<Bucket>();
  const kind = signalKind(signal);
  const extent =
    kind.extent ?? Math.max(1, ...buckets.flatMap(({ values }) => (values ? [-values.least, values.most] : [])));
  const share = (index: number) => Math.min(Math.max((index - range.from) / (range.to - range.from), 0), 1);
  const percent = (part: number) => `${part * 100}%`;

  const flagged = [...(sequence.findings ?? [])].filter(([token]) => isWithin(range, token));

  const point = (event: PointerEvent<HTMLElement>) => {
    const { top, height } = event.currentTarget.getBoundingClientRect();
    const nth = Math.floor(((event.clientY - top) / height) * buckets.length);
    const bucket = buckets[Math.min(Math.max(nth, 0), buckets.length - 1)];
    setPointed(bucket);
    if (bucket && event.buttons === 1) onSelect(flagged.find(([token]) => isWithin(bucket, token))?.[0] ?? bucket.peak);
  };
  const step = (event: KeyboardEvent) => {
    const at = buckets.findIndex(({ to }) => (selected ?? visible?.from ?? 0) < to);
    const targets: Record<string, number> = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: buckets.length - 1 };
    const bucket = buckets[targets[event.key] ?? -1];
    if (!bucket) return;
    event.preventDefault();
    onSelect(bucket.peak);
  };

  const pointedValue = pointed && signalAt(sequence.signals[signal], pointed.peak);
  const end = (sign: number) => formatNumber(Number(((kind.centre ?? 0) + sign * extent).toPrecision(2)));
  return (
    <div className="flex h-full flex-col text-2xs text-faint">
      <p className="line-clamp-3 leading-tight font-medium wrap-anywhere text-soft max-sm:hidden" title={kind.label}>
        {kind.label}
      </p>
      {buckets.some(({ values }) => values) && (
        <p className="flex justify-between px-1.5 font-mono text-[0.625rem] max-sm:hidden">
          <span>{kind.scale === "signed" ? end(-1) : 0}</span>
          <span>{end(kind.scale === "logprob" ? -1 : 1)}</span>
        </p>
      )}
      <div
        role="slider"
        aria-label="Minimap: position in the sequence"
        aria-orientation="vertical"
        aria-valuemin={range.from}
        aria-valuemax={range.to - 1}
        aria-valuenow={selected ?? Math.min(Math.max(visible?.from ?? 0, range.from), range.to - 1)}
        tabIndex={0}
        className="relative min-h-0 flex-1 cursor-pointer touch-none bg-surface ring-1 ring-line select-none"
        style={{ maxHeight: buckets.length * TALLEST_BUCKET_PX }}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          point(event);
        }}
        onPointerMove={point}
        onPointerLeave={() => setPointed(undefined)}
        onKeyDown={step}
      >
        <svg
          aria-hidden="true"
          className="absolute size-full"
          viewBox={`0 0 100 ${buckets.length}`}
          preserveAspectRatio="none"
        >
          <StripMarks buckets={buckets} scale={kind.scale} extent={extent} hits={hits} />
        </svg>
        {visible && share(visible.to) - share(visible.from) < 1 && (
          <div
            className="absolute -inset-x-px min-h-1 rounded-xs border border-soft/70 bg-ink/7"
            style={{ top: percent(share(visible.from)), height: percent(share(visible.to) - share(visible.from)) }}
          />
        )}
        {flagged.map(([token, [finding]]) => (
          <div
            key={token}
            data-mark={finding?.rule}
            title={finding?.message}
            className={`absolute -right-1.5 z-10 size-3 -translate-y-1/2 rounded-full bg-(--severity) text-center text-[0.5625rem] leading-3 font-bold text-surface ${SEVERITY_CLASSES[finding?.severity ?? "note"]}`}
            style={{ top: percent(share(token + 0.5)) }}
            onPointerDown={(event) => {
              event.stopPropagation();
              onSelect(token);
            }}
          >
            !
          </div>
        ))}
        {selected !== undefined && (
          <div className="absolute -inset-x-1 -mt-px h-0.5 bg-accent" style={{ top: percent(share(selected + 0.5)) }} />
        )}
        {pointed && (
          <p
            className="floating pointer-events-none absolute right-full mr-2 -translate-y-1/2 px-2 py-1 font-mono whitespace-nowrap"
            style={{ top: percent(share((pointed.from + pointed.to) / 2)) }}
          >
            Token {pointed.peak}
            {pointedValue !== undefined && `: ${formatSignal(pointedValue)}`}
          </p>
        )}
      </div>
      <p className="mt-0.5 text-center font-mono text-[0.625rem] max-sm:hidden" title="The last token's index">
        #{formatCount(range.to - 1)}
      </p>
    </div>
  );
}
