import clsx from "clsx";
import { useEffect, useMemo, useRef } from "react";
import { Reward } from "@/components/experience/reward";
import { literalText } from "@/components/ui/literal-text";
import { revealWithin } from "@/components/ui/reveal-within";
import { frontsOf } from "@/lib/analysis/pairs";
import type { SpokenNode, TreeDetail } from "@/lib/replies/pairs";
import { oneLine } from "@/lib/transcript/conversation";
import { RoleMark, rewardStyle } from "./node-marks";

/** A larger tree is open only along the selected path. */
const MOST_NODES_OPEN = 64;

interface Props {
  tree: TreeDetail;
  /** From the top down to the selected node. */
  path: SpokenNode[];
  showsRoles: boolean;
  onSelect: (id: string) => void;
}

/** The tree from left to right, a column for each turn. */
export function TreeDiagram({ tree, path, showsRoles, onSelect }: Props) {
  const fronts = useMemo(() => frontsOf(tree.nodes), [tree]);
  const box = useRef<HTMLDivElement>(null);
  const selected = path.at(-1)?.id;
  useEffect(() => {
    // With its children, which a click may just have opened.
    const element = box.current?.querySelector(`[data-node="${CSS.escape(selected ?? "")}"]`);
    revealWithin(box.current, element?.nextElementSibling?.querySelector("button"));
    revealWithin(box.current, element);
  }, [selected]);
  const isOpen = (node: SpokenNode) => tree.size <= MOST_NODES_OPEN || path.includes(node);
  const front = (parent: string | null) =>
    fronts.has(parent) && (
      <ul className="front">
        {fronts.get(parent)?.map((node) => (
          <li key={node.id}>
            <button
              type="button"
              data-node={node.id}
              data-pairing={showsRoles ? node.role : undefined}
              aria-pressed={node === path.at(-1)}
              className={clsx(
                "tree-node aria-pressed:outline-2 aria-pressed:outline-accent",
                typeof node.reward === "number" && "by-reward",
                path.includes(node) ? "border-ink outline-1 outline-ink" : "hover:border-soft",
                showsRoles && node.role === "unreached" && "border-dashed",
                !node.matches && "opacity-40",
              )}
              style={rewardStyle(node.reward, tree.rewards)}
              onClick={() => onSelect(node.id)}
            >
              <span className={clsx("block truncate", node.error && "text-danger")}>
                {literalText(oneLine(node.error ?? node.response ?? "")) || <span className="italic">Empty</span>}
              </span>
              <span className="flex items-center justify-between gap-2 text-2xs text-soft">
                <Reward reward={node.reward} digits={3} />
                {showsRoles && <RoleMark node={node} />}
              </span>
            </button>
            {isOpen(node)
              ? front(node.id)
              : node.children > 0 && <span className="pl-1.5 text-2xs text-faint">+{node.children}</span>}
          </li>
        ))}
      </ul>
    );
  return (
    <div ref={box} className="max-h-[55dvh] overflow-auto lg:max-h-[calc(100dvh-13.5rem)]">
      <div className="flex w-max items-center p-4">
        <span title="The opening prompt" className="size-3 shrink-0 rounded-full border-2 border-ink" />
        {front(null)}
      </div>
    </div>
  );
}
