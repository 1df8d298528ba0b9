import type { ReactNode } from "react";
import { literalText, tokenText } from "@/components/ui/literal-text";
import type { Heat } from "@/lib/analysis/heat";
import { signalAt } from "@/lib/model/experience";
import { formatSignal } from "@/lib/model/wording";
import type { Sequence } from "@/lib/tokens/sequence";
import { type Range, TokenMark, textOfToken } from "@/lib/tokens/token-text";

/** How a run of tokens is drawn. The same for every chunk of the run. */
export interface TokenStyle {
  sequence: Sequence;
  layout: "boxes" | "flow" | "plain";
  heat?: Heat;
  /** 1 for each token that a search found. */
  hits?: Uint8Array;
  /** The stretch of text to draw, where it starts or ends inside a token. */
  clip?: Range;
}

/** Below this a tint cannot be seen, and leaving it out keeps most elements free of styles. */
const FAINTEST_HEAT = 0.04;

const MARK_CLASSES = Array.from({ length: 16 }, (_, marks) =>
  [
    marks & TokenMark.special && "special",
    marks & TokenMark.continues && "continues",
    marks & (TokenMark.incomplete | TokenMark.unknown) && "incomplete",
  ]
    .filter(Boolean)
    .join(" "),
);

export function clippedText({ sequence: { text, offsets }, clip }: TokenStyle, { from, to }: Range): string {
  return text.slice(
    Math.max(offsets[from] ?? 0, clip?.from ?? 0),
    Math.min(offsets[to] ?? 0, clip?.to ?? Number.POSITIVE_INFINITY),
  );
}

/** Plain elements and not a component for each token, as thousands are drawn at once. */
export function tokenElements(style: TokenStyle, { from, to }: Range, selected: number | undefined): ReactNode[] {
  const { sequence, layout, heat, hits } = style;
  const elements: ReactNode[] = [];
  for (let index = from; index < to; index++) {
    const text = clippedText(style, { from: index, to: index + 1 });
    const strength = heat?.at(index) ?? 0;
    const heated = Math.abs(strength) >= FAINTEST_HEAT;
    const share = heated ? Math.abs(strength).toFixed(2) : undefined;
    const marks = MARK_CLASSES[sequence.marks[index] ?? 0];
    elements.push(
      <span
        key={index - from}
        data-token={index}
        data-mask={sequence.mask[index]}
        data-heat={heated ? (strength > 0 && heat?.kind.scale === "signed" ? "cold" : "hot") : undefined}
        data-irregular={Number.isNaN(strength) ? "" : undefined}
        data-finding={sequence.findings?.get(index)?.[0]?.severity}
        data-hit={hits?.[index] ? "" : undefined}
        data-selected={index === selected ? "" : undefined}
        aria-current={index === selected ? "true" : undefined}
        tabIndex={-1}
        className={(layout === "flow" && text.startsWith("\n") ? `${marks} newline` : marks) || undefined}
        style={share && layout !== "boxes" ? { "--heat": share } : undefined}
      >
        {layout === "boxes" ? boxContent(sequence, index, share) : literalText(text)}
      </span>,
    );
    if (layout === "boxes" && text.endsWith("\n") && index < to - 1)
      elements.push(<br key={`after ${index - from}`} />);
  }
  return elements;
}

/** The bar of heat is sized where it is drawn. As a variable of the box, it would restyle all that the box holds. */
function boxContent(sequence: Sequence, index: number, heat: string | undefined): ReactNode {
  const logprob = signalAt(sequence.signals.logprob, index);
  return (
    <>
      <span className="box-text">
        {sequence.vocabulary ? tokenText(textOfToken(sequence, index)) : sequence.ids[index]}
      </span>
      <span
        className={logprob === undefined ? "box-number blank" : "box-number"}
        style={heat ? { backgroundSize: `${Math.round(Number(heat) * 100)}% 2px` } : undefined}
      >
        {logprob === undefined ? "—" : formatSignal(logprob)}
      </span>
    </>
  );
}
