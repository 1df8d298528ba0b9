import {
  createContext,
  memo,
  type RefObject,
  startTransition,
  useContext,
  useDeferredValue,
  useEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import type { Range } from "@/lib/tokens/token-text";
import { clippedText, type TokenStyle, tokenElements } from "./token-elements";
import { watchNearness, watchScreen } from "./watch-nearness";

const ROW_HEIGHT_PX = { boxes: 40, flow: 20, plain: 20 };
const TOKENS_A_ROW = { boxes: 15, flow: 26, plain: 26 };

/** Only the chunks that are drawn read this, so a new colouring or search costs the far ones nothing. */
export const Colouring = createContext<Pick<TokenStyle, "heat" | "hits">>({});

/** In pixels, for a chunk that has never been drawn. */
export function likelyHeight(style: TokenStyle, range: Range): number {
  const breaks = clippedText(style, range).match(/\n+/g)?.length ?? 0;
  return Math.ceil((range.to - range.from) / TOKENS_A_ROW[style.layout] + breaks / 2) * ROW_HEIGHT_PX[style.layout];
}

interface TokensProps extends Range {
  style: TokenStyle;
  selected: number | undefined;
}

export const Chunk = memo(function Chunk({
  pinned,
  eager,
  ...tokens
}: TokensProps & { pinned: boolean; eager: boolean }) {
  const element = useRef<HTMLDivElement>(null);
  const [near, setNear] = useState(false);
  const [measuredHeight, setMeasuredHeight] = useState<number>();
  const wasNear = useRef(false);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a chunk that a jump has unpinned is looked at afresh
  useEffect(() => {
    if (eager || !element.current) return;
    return watchNearness(element.current, ({ isIntersecting, boundingClientRect }) => {
      if (isIntersecting === wasNear.current) return;
      wasNear.current = isIntersecting;
      // Drawn in the background, so that scrolling never waits for it. Removing it is cheap, and waits for nothing.
      if (isIntersecting) return startTransition(() => setNear(true));
      setMeasuredHeight(boundingClientRect.height);
      setNear(false);
    });
  }, [eager, pinned]);

  const { style, from, to } = tokens;
  const { layout } = style;
  const drawn = eager || pinned || near;
  const height = measuredHeight ?? likelyHeight(style, { from, to });
  if (!drawn && layout === "boxes") return <div ref={element} data-from={from} data-to={to} style={{ height }} />;
  return (
    <div
      ref={element}
      className={pinned ? undefined : "token-chunk"}
      data-from={from}
      data-to={to}
      style={{ containIntrinsicHeight: `auto ${height}px` }}
    >
      {/* Running text stays in the page while it is far away, for the browser's own find and copy. */}
      {drawn ? <Tokens {...tokens} chunk={element} /> : clippedText(style, { from, to })}
    </div>
  );
});

/** Off the screen, these take a new colouring only after those on it have been painted. */
function Tokens({ style, from, to, selected, chunk }: TokensProps & { chunk: RefObject<HTMLElement | null> }) {
  const [isOnScreen, setOnScreen] = useState(true);
  useEffect(() => {
    if (chunk.current) return watchScreen(chunk.current, ({ isIntersecting }) => setOnScreen(isIntersecting));
  }, [chunk]);
  const latest = useContext(Colouring);
  const lagging = useDeferredValue(latest);
  const colouring = isOnScreen ? latest : lagging;
  return useMemo(() => {
    const elements = tokenElements({ ...style, ...colouring }, { from, to }, selected);
    if (style.layout !== "flow") return elements;
    return <div className={colouring.heat?.name === "mask" ? "by-mask" : undefined}>{elements}</div>;
  }, [style, colouring, from, to, selected]);
}
