import clsx from "clsx";
import { ListFilter, X } from "lucide-react";
import { type KeyboardEvent, useId, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useKeys } from "@/components/ui/use-keys";
import { slotAt } from "@/lib/filter/complete";
import { type Suggestion, useSuggestions } from "./use-suggestions";

interface Props {
  where: string;
  invalid: boolean;
  onApply: (where: string) => void;
}

export function FilterBar({ where, invalid, onApply }: Props) {
  const listId = useId();
  const input = useRef<HTMLInputElement>(null);
  const [draft, setDraft] = useState({ of: where, text: where });
  if (draft.of !== where) setDraft({ of: where, text: where });
  const { text } = draft;
  /** None while the suggestions are closed. */
  const [caret, setCaret] = useState<number>();
  const [active, setActive] = useState(-1);
  const before = text.slice(0, caret);
  const slot = caret === undefined ? undefined : slotAt(before);
  const suggestions = useSuggestions(slot, before);
  useKeys({ "/": () => input.current?.focus() });

  const edit = (next: string, at: number | undefined) => {
    setDraft({ of: where, text: next });
    setCaret(at);
    setActive(-1);
  };
  const apply = (next: string) => {
    edit(next.trim(), undefined);
    onApply(next.trim());
  };
  const accept = (suggestion: Suggestion) => {
    const start = `${text.slice(0, slot?.from)}${suggestion.text}${suggestion.text.endsWith("(") ? "" : " "}`;
    flushSync(() => edit(start + text.slice(caret).trimStart(), start.length));
    input.current?.setSelectionRange(start.length, start.length);
  };
  const onKeyDown = (event: KeyboardEvent<HTMLInputElement>) => {
    // Tab completes a word that has been begun, and otherwise leaves the bar.
    const chosen = suggestions[active] ?? (event.key === "Tab" && slot?.start ? suggestions[0] : undefined);
    if (event.key === "ArrowDown") setActive(Math.min(active + 1, suggestions.length - 1));
    else if (event.key === "ArrowUp") setActive(Math.max(active - 1, -1));
    else if (chosen && !event.shiftKey && (event.key === "Enter" || event.key === "Tab")) accept(chosen);
    else if (event.key === "Enter") apply(text);
    else if (event.key === "Escape" && suggestions.length > 0) setCaret(undefined);
    else if (event.key === "Escape") event.currentTarget.blur();
    else return;
    event.preventDefault();
  };

  return (
    <search
      className={clsx(
        "field compound-field relative min-w-64 flex-1 basis-64 lg:min-w-48 lg:basis-48",
        invalid && "border-danger",
      )}
    >
      <ListFilter className="text-faint" />
      <input
        ref={input}
        role="combobox"
        aria-label="Filter"
        aria-invalid={invalid}
        aria-expanded={suggestions.length > 0}
        aria-controls={listId}
        aria-activedescendant={suggestions[active] && `${listId}-${active}`}
        placeholder="Filter, as in reward < 0.5, or words to find"
        autoComplete="off"
        spellCheck={false}
        className="not-placeholder-shown:font-mono not-placeholder-shown:text-xs"
        value={text}
        onChange={({ target }) => edit(target.value, target.selectionStart ?? undefined)}
        onFocus={() => text === "" && setCaret(0)}
        onBlur={() => setCaret(undefined)}
        onKeyDown={onKeyDown}
      />
      {text === "" ? (
        <kbd className="key key-hint mr-1.5">/</kbd>
      ) : (
        <button type="button" className="quiet-button h-6" aria-label="Clear the filter" onClick={() => apply("")}>
          <X />
        </button>
      )}
      <div
        id={listId}
        role="listbox"
        aria-label="Suggestions"
        hidden={suggestions.length === 0}
        className="floating absolute top-8 left-0 w-full max-w-md p-1"
      >
        {suggestions.map((suggestion, nth) => (
          <button
            key={suggestion.text}
            id={`${listId}-${nth}`}
            type="button"
            role="option"
            aria-selected={nth === active}
            tabIndex={-1}
            className="flex w-full justify-between gap-4 rounded px-2 py-1 text-xs hover:bg-wash aria-selected:bg-accent-wash"
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => accept(suggestion)}
          >
            <span className="truncate font-mono">{suggestion.text}</span>
            <span className="shrink-0 text-soft">{suggestion.note}</span>
          </button>
        ))}
      </div>
    </search>
  );
}
