import { useMemo } from "react";
import { withDerivedSignals } from "@/lib/analysis/derived-signals";
import { groupBy } from "@/lib/model/lists";
import { deserialize, type ExperienceView, type Serialized } from "@/lib/replies/replies";
import { type Sequence, unpackSequence } from "@/lib/tokens/sequence";

export interface OpenView extends Omit<ExperienceView, "tokens"> {
  sequence: Sequence | undefined;
}

export function useView(serialized: Serialized<ExperienceView>): OpenView {
  return useMemo(() => {
    const { tokens, ...view } = deserialize(serialized);
    if (!tokens) return { ...view, sequence: undefined };
    const sequence = unpackSequence(tokens);
    const findings = groupBy(
      view.findings.filter(({ token }) => token !== null),
      ({ token }) => token ?? 0,
    );
    const signals = withDerivedSignals(sequence);
    return { ...view, sequence: { ...sequence, signals, findings, alternativesFrom: view.head.alternatives_from } };
  }, [serialized]);
}
