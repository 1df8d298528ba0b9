"use client";

import { Download } from "lucide-react";
import { useId } from "react";
import { useScope } from "@/components/ui/scope";
import { formatCount } from "@/lib/model/wording";
import { SAVED_EXPERIENCES } from "@/lib/replies/saved-page";
import { href } from "@/lib/url/params";

interface Props {
  /** Such as "this group". */
  what: string;
  where: string;
  sort?: string;
  count?: number;
}

export function SaveMenu({ what, where, sort, count = 0 }: Props) {
  const id = useId();
  const { run } = useScope().scope;
  const cut = count > SAVED_EXPERIENCES ? `, with the first ${formatCount(SAVED_EXPERIENCES)}` : "";
  const choices = [
    { format: "html", name: "Web page", about: `One file that opens offline${cut}` },
    { format: "jsonl", name: "JSONL", about: "Whole records, with tokens" },
    { format: "csv", name: "CSV", about: "Fields and texts, for a spreadsheet" },
  ] as const;
  return (
    <>
      <button
        type="button"
        popoverTarget={id}
        className="button icon-only"
        aria-label={`Save ${what}`}
        title={`Save ${what}`}
      >
        <Download />
      </button>
      <div
        id={id}
        popover="auto"
        className="floating top-26 right-4 left-auto w-80 max-w-[90vw] p-1.5 text-sm text-ink"
      >
        <h2 className="section-label px-2.5 py-1.5">Save {what}</h2>
        {choices.map(({ format, name, about }) => (
          <a
            key={format}
            download
            href={href.download({ run, where, sort, format })}
            className="block rounded px-2.5 py-1.5 hover:bg-wash"
            onClick={() => document.getElementById(id)?.hidePopover()}
          >
            <span className="font-medium">{name}</span> <span className="block text-xs text-soft">{about}</span>
          </a>
        ))}
      </div>
    </>
  );
}
