"use client";

import { useScope } from "@/components/ui/scope";
import { DEFAULT_PASS_RULE } from "@/lib/replies/summary";
import { amended } from "@/lib/url/params";

export function PassRule() {
  const { scope, navigate } = useScope();
  const rule = scope.pass || DEFAULT_PASS_RULE;
  const apply = (typed: string) => {
    if (typed !== rule) navigate(amended(location.href, { pass: typed === DEFAULT_PASS_RULE ? "" : typed, page: 1 }));
  };
  return (
    <label className="flex items-center gap-2 text-xs text-soft">
      Passes if
      <input
        key={rule}
        className="field w-40 font-mono"
        spellCheck={false}
        defaultValue={rule}
        onBlur={({ target }) => apply(target.value.trim())}
        onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
      />
    </label>
  );
}
