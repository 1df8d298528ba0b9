import { useId, useLayoutEffect, useRef } from "react";
import { createPortal } from "react-dom";
import { SeverityIcon } from "@/components/findings/finding-badge";
import { literalText } from "@/components/ui/literal-text";
import type { Sequence } from "@/lib/tokens/sequence";
import { TokenDetails } from "./token-details";
import { indexOfElement } from "./token-dom";

export function TokenTooltip({ sequence, token }: { sequence: Sequence; token: HTMLElement }) {
  const id = useId();
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const tooltip = ref.current;
    if (!tooltip) return;
    token.setAttribute("aria-describedby", id);
    // Loaded with the first tooltip and not with the page. If the server has gone, the page already says so.
    const following = import("./follow-token").then(
      ({ followToken }) => followToken(token, tooltip),
      () => undefined,
    );
    return () => {
      void following.then((stop) => stop?.());
      token.removeAttribute("aria-describedby");
    };
  }, [token, id]);

  return createPortal(
    <div
      ref={ref}
      id={id}
      role="tooltip"
      className="floating pointer-events-none invisible fixed top-0 left-0 z-50 w-60 p-3"
    >
      {sequence.findings?.get(indexOfElement(token))?.map(({ rule, severity, message }) => (
        <p key={rule} className="mb-2 flex gap-1.5 border-b border-line pb-2 text-xs *:mt-px">
          <SeverityIcon severity={severity} />
          {literalText(message)}
        </p>
      ))}
      <TokenDetails sequence={sequence} index={indexOfElement(token)} />
    </div>,
    document.body,
  );
}
