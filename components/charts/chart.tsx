import clsx from "clsx";
import { type KeyboardEvent, useRef, useState } from "react";
import type uPlot from "uplot";
import { type Fact, FactList } from "@/components/ui/fact-list";
import { useScope } from "@/components/ui/scope";
import { formatNumber, formatShare } from "@/lib/model/wording";
import type { ChartSeries, ChartSpec } from "./chart-spec";
import { usePlot } from "./use-plot";

const DRAG_PX = 6;

interface Point {
  index: number;
  series: number;
}

interface Props {
  title: string;
  note?: string;
  /** Keep it the same object between renders, or the chart is drawn again. */
  spec: ChartSpec;
  tall?: boolean;
  /** It is part of a panel, and has no frame of its own. */
  bare?: boolean;
}

/** A chart whose every point leads to its experiences, by a click, a dragged range, or the arrow keys and Enter. */
export function Chart({ title, note, spec, tall, bare }: Props) {
  const { navigate } = useScope();
  const host = useRef<HTMLDivElement>(null);
  const plot = usePlot(host, spec);
  const [point, setPoint] = useState<Point>();

  const pointAt = (x: number, y: number) => plot && nearest(plot, spec, x, y);
  const release = (start: number, { clientX, clientY }: PointerEvent) => {
    const end = pointAt(clientX, clientY);
    if (!end || !plot) return;
    if (Math.abs(clientX - start) < DRAG_PX) return navigate(spec.linkAt(end.index, end.series));
    const { left } = plot.over.getBoundingClientRect();
    const ends = [Math.min(start, clientX), Math.max(start, clientX)].map((x) => plot.posToIdx(x - left));
    if (spec.linkBetween) navigate(spec.linkBetween(ends[0] ?? 0, ends[1] ?? 0));
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const moves: Record<string, number> = {
      ArrowLeft: (point?.index ?? 1) - 1,
      ArrowRight: (point?.index ?? -1) + 1,
      Home: 0,
      End: spec.x.length - 1,
    };
    const turn = { ArrowUp: -1, ArrowDown: 1 }[event.key] ?? 0;
    const index = turn ? point?.index : moves[event.key];
    if (event.key === "Enter" && point) navigate(spec.linkAt(point.index, point.series));
    if (index === undefined || spec.x[index] === undefined) return;
    event.preventDefault();
    const present = spec.series.flatMap(({ values }, nth) => (values[index] === null ? [] : nth));
    const current = Math.max(present.indexOf(point?.series ?? 0), 0);
    setPoint({ index, series: present.at((current + turn) % present.length) ?? 0 });
  };

  return (
    <figure aria-label={title} className={clsx("px-3 pt-2.5 pb-2", !bare && "panel")}>
      <figcaption className="mb-1 flex min-h-5 flex-wrap items-center justify-between gap-x-4 px-1">
        <h2 className="font-semibold">{title}</h2>
        <ChartLegend spec={spec} />
      </figcaption>
      <div
        role="application"
        aria-label={`${title}. The arrow keys choose a point, and Enter opens it.`}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the chart is one control
        tabIndex={0}
        className="relative cursor-pointer rounded select-none"
        onPointerMove={({ clientX, clientY }) => setPoint(pointAt(clientX, clientY))}
        onPointerLeave={() => setPoint(undefined)}
        onPointerDown={({ button, clientX }) => {
          if (button !== 0) return;
          // A drag to the end of a curve usually ends outside the chart.
          const ended = new AbortController();
          const options = { signal: ended.signal };
          document.addEventListener("pointerup", (event) => release(clientX, event), options);
          for (const type of ["pointerup", "pointercancel"])
            document.addEventListener(type, () => ended.abort(), options);
        }}
        onKeyDown={onKeyDown}
        onBlur={() => setPoint(undefined)}
      >
        <div ref={host} className={clsx("overflow-hidden", tall ? "h-64" : "h-44")} />
        {plot && point && point.index < spec.x.length && <Readout plot={plot} spec={spec} point={point} />}
      </div>
      {note && <p className="mt-1 px-1 text-xs text-faint">{note}</p>}
    </figure>
  );
}

/** Nearest along x, and among points at the same x, along y. In a scatter plot, nearest by distance. */
function nearest(plot: uPlot, { x, series }: ChartSpec, clientX: number, clientY: number): Point | undefined {
  const { left, top } = plot.over.getBoundingClientRect();
  const xWeight = series.some(({ mark }) => mark === "points") ? 1 : 1000;
  let best: (Point & { distance: number }) | undefined;
  series.forEach(({ values }, nth) => {
    values.forEach((value, index) => {
      if (value === null) return;
      const across = plot.valToPos(x[index] ?? 0, "x") - (clientX - left);
      const distance = Math.hypot(across * xWeight, plot.valToPos(value, "y") - (clientY - top));
      if (!best || distance < best.distance) best = { index, series: nth, distance };
    });
  });
  return best;
}

function Readout({ plot, spec, point: { index, series } }: { plot: uPlot; spec: ChartSpec; point: Point }) {
  const format = (value: number) => (spec.shares ? formatShare(value) : formatNumber(value, 4));
  const facts = spec.series.flatMap(({ label, values }): Fact[] => {
    const value = values[index] ?? null;
    return value === null ? [] : [[label, format(value)]];
  });
  const [lower = null, upper = null] = [spec.band?.lower[index], spec.band?.upper[index]];
  if (spec.band && lower !== null && upper !== null) facts.push([spec.band.label, format((upper - lower) / 2)]);
  const left = plot.over.offsetLeft + plot.valToPos(spec.x[index] ?? 0, "x");
  const top = plot.over.offsetTop + plot.valToPos(spec.series[series]?.values[index] ?? 0, "y");
  return (
    <div className="pointer-events-none absolute inset-y-0 z-10" style={{ left }}>
      <span className="absolute size-2.5 -translate-1/2 rounded-full border-2 border-ink" style={{ top }} />
      <div
        role="status"
        className={clsx(
          "floating absolute top-1 w-max max-w-80 px-2.5 py-1.5",
          left > plot.width / 2 ? "right-3" : "left-3",
        )}
      >
        <p className="text-xs font-semibold">{spec.nameAt?.(index) ?? `${spec.xLabel} ${spec.x[index]}`}</p>
        <FactList facts={facts} />
      </div>
    </div>
  );
}

export function SeriesSwatch({ colour, mark }: Pick<ChartSeries, "colour" | "mark">) {
  const shape =
    mark === "points" || mark === "bars"
      ? "size-2 rounded-full border-4"
      : `w-3.5 border-t-2 ${mark === "dashed" ? "border-dashed" : ""}`;
  return <span className={`inline-block shrink-0 ${shape}`} style={{ borderColor: `var(--color-${colour})` }} />;
}

function ChartLegend({ spec: { series, band } }: { spec: ChartSpec }) {
  return (
    <ul aria-label="Legend" className="flex flex-wrap gap-x-3 text-xs text-soft">
      {series.map(({ label, colour, mark }) => (
        <li key={label} className="flex items-center gap-1.5">
          <SeriesSwatch colour={colour} mark={mark} />
          {label}
        </li>
      ))}
      {band && (
        <li className="flex items-center gap-1.5">
          <span className="h-2.5 w-3.5 bg-accent/15" />
          {band.label}
        </li>
      )}
    </ul>
  );
}
