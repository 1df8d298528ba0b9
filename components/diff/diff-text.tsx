import { UnfoldVertical } from "lucide-react";
import { useMemo, useState } from "react";
import { literalText } from "@/components/ui/literal-text";
import type { DiffBlock } from "@/lib/analysis/diff";
import { type DiffRow, diffRows } from "@/lib/analysis/diff-rows";
import { countOf } from "@/lib/model/wording";
import type { Diff } from "@/lib/replies/diff";

/** Only changed units take an element each. */
const CHANGES_A_PART = 4000;

const changesIn = ({ blocks }: DiffRow) =>
  blocks.reduce((sum, { same, a, b }) => sum + (same ? 0 : a.to - a.from + b.to - b.from), 0);

export function DiffText({ diff }: { diff: Diff }) {
  const rows = useMemo(() => diffRows(diff.blocks, diff.a.units), [diff]);
  const [parts, setParts] = useState(1);
  let changes = 0;
  const shown = rows.filter((row) => {
    const fits = changes < parts * CHANGES_A_PART;
    changes += changesIn(row);
    return fits;
  });
  return (
    <div className="py-1.5">
      {shown.map((row) => (
        <Row key={`${row.blocks[0]?.a.from} ${row.blocks[0]?.b.from}`} row={row} diff={diff} />
      ))}
      {shown.length < rows.length && (
        <button type="button" className="link mx-4 my-2 text-xs" onClick={() => setParts(parts + 1)}>
          Show more
        </button>
      )}
    </div>
  );
}

function Row({ row: { blocks, folded }, diff }: { row: DiffRow; diff: Diff }) {
  const [opened, setOpened] = useState(false);
  if (folded && !opened) {
    return (
      <button
        type="button"
        className="my-1.5 flex w-full items-center gap-2 bg-page px-4 py-1 text-xs text-soft hover:text-accent"
        onClick={() => setOpened(true)}
      >
        <UnfoldVertical />
        {countOf((blocks[0]?.a.to ?? 0) - (blocks[0]?.a.from ?? 0), `unchanged ${diff.unit}`)}
      </button>
    );
  }
  return (
    <div className="grid grid-cols-2 divide-x divide-line">
      {(["a", "b"] as const).map((side) => (
        <p key={side} data-side={side} className="model-text min-w-0 px-2 sm:px-4">
          {blocks.map((block) => (
            <Units key={`${block.a.from} ${block.b.from}`} block={block} side={side} diff={diff} />
          ))}
        </p>
      ))}
    </div>
  );
}

function Units({ block, side, diff }: { block: DiffBlock; side: "a" | "b"; diff: Diff }) {
  const { from, to } = block[side];
  const units = diff[side].units.slice(from, to);
  if (block.same) return literalText(units.join(""));
  const Changed = side === "a" ? "del" : "ins";
  return units.map((text, nth) => {
    const index = from + nth;
    return (
      <Changed key={index} className="changed" title={diff.unit === "token" ? `Token ${index}` : undefined}>
        {literalText(text.replaceAll("\n", "↵\n"))}
      </Changed>
    );
  });
}
