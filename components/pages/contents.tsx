import clsx from "clsx";
import { CircleAlert, TriangleAlert } from "lucide-react";
import { Reward } from "@/components/experience/reward";
import { SeverityIcon } from "@/components/findings/finding-badge";
import type { Severity } from "@/lib/model/findings";
import type { ExperienceHead } from "@/lib/model/record";
import { hashOf } from "@/lib/url/typed-id";

interface Props {
  heads: (ExperienceHead & { worst: Severity | undefined })[];
  current: number;
  onShow: (nth: number) => void;
}

/** The experiences on this page, with the one being read marked. */
export function Contents({ heads, current, onShow }: Props) {
  return (
    <nav aria-label="Contents">
      <div className="mb-1 flex justify-between px-2 text-xs text-faint">
        <h2 className="section-label">On this page</h2>
        {heads.some(({ kind }) => kind === "rollout") && "Reward"}
      </div>
      <ol>
        {heads.map(({ id, kind, reward, error, warnings, worst }, nth) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: ids can repeat on a page that was read ahead of the index
          <li key={nth}>
            <a
              href={hashOf(id)}
              aria-current={nth === current ? "location" : undefined}
              className={clsx(
                "flex h-7 items-center gap-1.5 rounded-md px-2 text-xs",
                nth === current ? "bg-accent-wash text-ink" : "text-soft hover:bg-wash",
              )}
              onClick={(event) => {
                event.preventDefault();
                onShow(nth);
              }}
            >
              <span className="truncate font-mono">{id}</span>
              {error && <CircleAlert className="text-danger" aria-label="Unreadable" />}
              {worst && worst !== "note" ? (
                <SeverityIcon severity={worst} />
              ) : (
                warnings && <TriangleAlert className="text-warning" aria-label="Has a warning" />
              )}
              <span className="ml-auto shrink-0 pl-1">{kind === "rollout" && <Reward reward={reward} />}</span>
            </a>
          </li>
        ))}
      </ol>
    </nav>
  );
}
