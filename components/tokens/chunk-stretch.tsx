import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import type { Range } from "@/lib/tokens/token-text";
import { likelyHeight } from "./token-chunk";
import type { TokenStyle } from "./token-elements";
import { watchNearness } from "./watch-nearness";

interface Props {
  style: TokenStyle;
  chunks: Range[];
  /** One of its chunks must be drawn wherever the viewport is. */
  needed: boolean;
  children: ReactNode;
}

/** One gap stands for many chunks of boxes until the reader first comes near. It is as high as their own gaps. */
export function ChunkStretch({ style, chunks, needed, children }: Props) {
  const gap = useRef<HTMLDivElement>(null);
  const [reached, setReached] = useState(needed);
  if (needed && !reached) setReached(true);
  useEffect(() => {
    if (reached || !gap.current) return;
    return watchNearness(gap.current, ({ isIntersecting }) => isIntersecting && setReached(true));
  }, [reached]);
  const height = useMemo(() => chunks.reduce((sum, chunk) => sum + likelyHeight(style, chunk), 0), [style, chunks]);
  if (reached) return children;
  return <div ref={gap} data-from={chunks[0]?.from} data-to={chunks.at(-1)?.to} style={{ height }} />;
}
