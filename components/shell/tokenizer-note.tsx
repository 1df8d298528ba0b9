import clsx from "clsx";
import { WholeWord } from "lucide-react";
import { useId } from "react";
import type { TokenizerReport } from "@/lib/model/status";

export function TokenizerNote({
  report: { state, name, message },
  isCrowded,
}: {
  report: TokenizerReport;
  isCrowded: boolean;
}) {
  const id = useId();
  return (
    <>
      <button
        type="button"
        popoverTarget={id}
        title="Which tokenizer decodes this run, and why"
        className={clsx("quiet-button relative shrink", state !== "matched" && "text-warning")}
      >
        <WholeWord />
        <span
          className={clsx("max-w-56 truncate", state === "matched" && isCrowded && "max-sm:sr-only lg:max-2xl:sr-only")}
        >
          {name ?? "No tokenizer"}
        </span>
      </button>
      <div id={id} popover="auto" className="floating top-13 right-4 left-auto w-96 max-w-[90vw] space-y-1 p-4">
        <h2 className="font-semibold">Tokenizer</h2>
        <p className="wrap-anywhere text-soft">{message}</p>
        {state === "matched" && <p className="text-soft">To use another, start Rollscope with --tokenizer.</p>}
      </div>
    </>
  );
}
