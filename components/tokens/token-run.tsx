import { useMemo } from "react";
import { cutIntoChunks } from "@/lib/tokens/chunks";
import { isWithin, type Range } from "@/lib/tokens/token-text";
import { ChunkStretch } from "./chunk-stretch";
import { Chunk, Colouring } from "./token-chunk";
import type { TokenStyle } from "./token-elements";

const LAYOUT_CLASSES = {
  boxes: "token-boxes",
  flow: "model-text token-text token-flow",
  plain: "model-text token-text",
};

/** A run this short is drawn whole. Of a longer one, only the chunks near the viewport are. */
const ALWAYS_DRAWN = 1200;
const CHUNKS_A_STRETCH = 16;

interface Props extends TokenStyle, Range {
  selected?: number;
  /** Draw nothing until it is near the viewport. */
  deferred?: boolean;
}

export function TokenRun({ from, to, selected, sequence, layout, heat, hits, clip, deferred }: Props) {
  const chunks = useMemo(() => cutIntoChunks(sequence, { from, to }), [sequence, from, to]);
  const style = useMemo(() => ({ sequence, layout, clip }), [sequence, layout, clip]);
  const colouring = useMemo(() => ({ heat, hits }), [heat, hits]);
  const stretches = useMemo(() => inStretches(chunks), [chunks]);
  const elements = useMemo(() => {
    const chosen = chunks.findIndex((chunk) => isWithin(chunk, selected));
    // The neighbours of a selected token take their true height first, or it would drift after the jump.
    const pinned = chosen < 0 ? [] : chunks.slice(Math.max(chosen - 1, 0), chosen + 2);
    // What begins the run keeps its elements when the run starts at another token.
    const keyOf = (start = from) => `${style.layout} ${start === from ? "first" : start}`;
    const draw = (chunk: Range) => (
      <Chunk
        key={keyOf(chunk.from)}
        style={style}
        {...chunk}
        selected={isWithin(chunk, selected) ? selected : undefined}
        pinned={pinned.includes(chunk)}
        eager={!deferred && (to - from <= ALWAYS_DRAWN || (chunk.from === from && from <= style.sequence.promptLength))}
      />
    );
    // Far chunks of running text hold that text, so no gap can stand for them.
    if (style.layout !== "boxes") return chunks.map(draw);
    return stretches.map((stretch, nth) => (
      <ChunkStretch
        key={keyOf(stretch[0]?.from)}
        style={style}
        chunks={stretch}
        needed={nth === 0 || stretch.some((chunk) => pinned.includes(chunk))}
      >
        {stretch.map(draw)}
      </ChunkStretch>
    ));
  }, [chunks, stretches, style, selected, deferred, from, to]);
  return (
    <div className={LAYOUT_CLASSES[layout]}>
      <Colouring value={colouring}>{elements}</Colouring>
    </div>
  );
}

function inStretches(chunks: Range[]): Range[][] {
  return Array.from({ length: Math.ceil(chunks.length / CHUNKS_A_STRETCH) }, (_, nth) =>
    chunks.slice(nth * CHUNKS_A_STRETCH, (nth + 1) * CHUNKS_A_STRETCH),
  );
}
