import { ChevronDown, ChevronUp, Search } from "lucide-react";
import { useRef } from "react";
import { useKeys } from "@/components/ui/use-keys";
import { countOf, formatCount } from "@/lib/model/wording";

interface Props {
  phrase: string;
  /** The token at which each match starts. */
  starts: number[];
  /** Matches that are marked in text without tokens, and so cannot be stepped through. */
  untied: number;
  selected: number | undefined;
  onPhrase: (phrase: string) => void;
  onSelect: (token: number) => void;
}

export function FindBar({ phrase, starts, untied, selected, onPhrase, onSelect }: Props) {
  const input = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => input.current?.select() });
  const step = (backwards: boolean) => {
    const next = backwards
      ? (starts.findLast((start) => start < (selected ?? 0)) ?? starts.at(-1))
      : (starts.find((start) => start > (selected ?? -1)) ?? starts[0]);
    if (next !== undefined) onSelect(next);
  };
  const current = selected === undefined ? -1 : starts.indexOf(selected);
  const count = starts.length + untied;
  const tally = current >= 0 ? `${formatCount(current + 1)} of ${formatCount(count)}` : countOf(count, "hit");
  return (
    <div className="field compound-field w-full sm:w-72">
      <Search className="text-faint" />
      <input
        ref={input}
        aria-label="Find in this experience"
        placeholder="Find in this experience"
        spellCheck={false}
        value={phrase}
        onChange={(event) => onPhrase(event.target.value)}
        onKeyDown={(event) => {
          if (event.key === "Enter") step(event.shiftKey);
          if (event.key === "Escape") event.currentTarget.blur();
        }}
      />
      <span role="status" className="text-xs whitespace-nowrap text-soft">
        {phrase !== "" && tally}
      </span>
      {phrase === "" ? (
        <kbd className="key key-hint mr-1.5">/</kbd>
      ) : (
        <span className="flex">
          <button
            type="button"
            className="quiet-button h-6"
            aria-label="Previous hit"
            disabled={starts.length === 0}
            onClick={() => step(true)}
          >
            <ChevronUp />
          </button>
          <button
            type="button"
            className="quiet-button h-6"
            aria-label="Next hit"
            disabled={starts.length === 0}
            onClick={() => step(false)}
          >
            <ChevronDown />
          </button>
        </span>
      )}
    </div>
  );
}
