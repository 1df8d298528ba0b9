import type { Mask } from "@/db/columns/mask";
import { type Overlay, overlay, partitionBy } from "@/db/columns/partition";
import { inStepOrder, type SelectedRows } from "./selected-rows";

/** How many rows at a step have exactly these findings and lacks. There are few such combinations. */
export interface Combination {
  step: number | null;
  found: number;
  lacks: number;
  count: number;
}

/** For each mask, in order of step and then of findings and lacks. */
export function countCombinations({ columns, steps }: SelectedRows, masks: Mask[]): Combination[][] {
  const [found, lacks] = [partitionBy(columns, "found"), partitionBy(columns, "lacks")];
  const [founds, allLacks] = [Int32Array.from(found.values, Number), Int32Array.from(lacks.values, Number)];
  const pairs = overlay(found, lacks);
  const kinds = {
    found: pairs.lefts.map((part) => founds[part] ?? 0),
    lacks: pairs.rights.map((part) => allLacks[part] ?? 0),
  };
  const stretches = overlay(steps, {
    bounds: pairs.bounds,
    parts: pairs.lefts.map((_, nth) => nth),
    size: pairs.lefts.length,
  });
  return masks.map((mask) => {
    const byStep = steps.values.map((): Combination[] => []);
    addStretches(stretches, steps.values, kinds, mask, byStep);
    return inStepOrder(steps, byStep, (a, b) => a.found - b.found || a.lacks - b.lacks);
  });
}

function addStretches(
  { bounds, lefts, rights }: Overlay,
  steps: (number | null)[],
  kinds: Record<"found" | "lacks", Int32Array>,
  mask: Mask,
  byStep: Combination[][],
): void {
  for (let nth = 0; nth < lefts.length; nth++) {
    const count = mask.count(bounds[nth] ?? 0, bounds[nth + 1] ?? 0);
    const part = lefts[nth] ?? 0;
    const kind = rights[nth] ?? 0;
    if (count > 0) add(byStep[part] ?? [], steps[part] ?? null, kinds.found[kind] ?? 0, kinds.lacks[kind] ?? 0, count);
  }
}

function add(combinations: Combination[], step: number | null, found: number, lacks: number, count: number): void {
  const known = combinations.find((each) => each.found === found && each.lacks === lacks);
  if (known) known.count += count;
  else combinations.push({ step, found, lacks, count });
}
