import { useScope } from "@/components/ui/scope";
import { useJson } from "@/components/ui/use-json";
import { OPERATORS, type Slot } from "@/lib/filter/complete";
import { formatCount } from "@/lib/model/wording";
import type { Completions } from "@/lib/replies/replies";
import { href } from "@/lib/url/params";

const MAX_SUGGESTIONS = 12;

export interface Suggestion {
  text: string;
  note?: string;
}

export function useSuggestions(slot: Slot | undefined, before: string): Suggestion[] {
  const { run } = useScope().scope;
  const fields = useJson<Completions>(slot && href.fields({ run }))?.fields ?? [];
  const valuesOf = slot?.kind === "value" && fields.some(({ name }) => name === slot.field) ? slot : undefined;
  const reply = useJson<Completions>(valuesOf && href.fields({ run, field: valuesOf.field, start: valuesOf.start }));
  if (!slot) return [];
  if (slot.kind === "value") {
    const values = reply?.field === slot.field ? reply.values : [];
    return values.map(({ literal, count }) => ({ text: literal, note: formatCount(count) }));
  }
  const start = slot.start.toLowerCase();
  if (slot.kind === "operator") {
    const followsField = fields.some(({ name }) => before.slice(0, slot.from).trimEnd().endsWith(name));
    return followsField ? OPERATORS.filter((text) => text.startsWith(start)).map((text) => ({ text })) : [];
  }
  return fields
    .map(({ name, about }) => ({ text: name, note: about, at: name.toLowerCase().indexOf(start) }))
    .filter(({ at }) => at >= 0)
    .sort((a, b) => Number(a.at > 0) - Number(b.at > 0))
    .slice(0, MAX_SUGGESTIONS);
}
