import { frontsOf } from "@/lib/analysis/pairs";
import type { OutlineNode, TreeOutline } from "@/lib/replies/pairs";
import { rewardStyle } from "./node-marks";

const [WIDTH, HEIGHT, INSET] = [320, 120, 8];

/** A tree as dots, from the top down. Each leaf has a column, and a parent sits above the middle of its children. */
export function TreeSketch({ tree, rewards }: { tree: TreeOutline; rewards: TreeOutline["rewards"] }) {
  const fronts = frontsOf(tree.nodes);
  const placed: { node: OutlineNode | undefined; column: number; depth: number; children: number[] }[] = [];
  let leaves = 0;
  const place = (node: OutlineNode | undefined, depth: number): number => {
    const children = (fronts.get(node?.id ?? null) ?? []).map((child) => place(child, depth + 1));
    const column = children.length > 0 ? ((children[0] ?? 0) + (children.at(-1) ?? 0)) / 2 : leaves++;
    placed.push({ node, column, depth, children });
    return column;
  };
  place(undefined, 0);
  const x = (column: number) => INSET + ((column + 0.5) * (WIDTH - 2 * INSET)) / leaves;
  const y = (depth: number) => INSET + (depth * (HEIGHT - 2 * INSET)) / Math.max(tree.depth, 1);
  const edges = placed.flatMap(({ column, depth, children }) =>
    children.map((child) => `M${x(column)} ${y(depth)}L${x(child)} ${y(depth + 1)}`),
  );
  const radius = Math.max(Math.min(6, WIDTH / leaves / 2.4, HEIGHT / tree.depth / 2.4), 1.5);
  return (
    <svg aria-hidden="true" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} className="w-full">
      <path d={edges.join("")} className="stroke-edge" />
      {placed.map(({ node, column, depth }) => (
        <circle
          key={node?.id ?? ""}
          cx={x(column)}
          cy={y(depth)}
          r={node ? radius : 2.5}
          className={
            typeof node?.reward === "number" ? "by-reward reward-fill stroke-faint" : "fill-surface stroke-faint"
          }
          strokeWidth={0.75}
          opacity={node?.matches === false ? 0.2 : undefined}
          style={node && rewardStyle(node.reward, rewards)}
        />
      ))}
    </svg>
  );
}
