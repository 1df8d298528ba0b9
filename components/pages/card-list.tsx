"use client";

import { useContext, useMemo, useRef } from "react";
import { ExperienceCard } from "@/components/experience/experience-card";
import { useLabelTarget } from "@/components/labels/target";
import { CurrentRun } from "@/components/shell/current-run";
import { useScope } from "@/components/ui/scope";
import { TEXT_ONLY } from "@/lib/model/wording";
import { deserialize, type ExperienceView, type Serialized } from "@/lib/replies/replies";
import { Contents } from "./contents";
import { useCurrentCard } from "./use-current-card";
import { useScreenFirst } from "./use-screen-first";

export function CardList({ items, sort, size }: { items: Serialized<ExperienceView>[]; sort: string; size?: number }) {
  const arrangement = useMemo(() => ({ sort, size }), [sort, size]);
  const heads = useMemo(
    () =>
      items.map(deserialize).map(({ head, digest, findings }) => ({ ...head, digest, worst: findings[0]?.severity })),
    [items],
  );
  const list = useRef<HTMLDivElement>(null);
  useScreenFirst(list, heads[0]?.id ?? "");
  const { current, show } = useCurrentCard(list, heads);
  const { edit } = useScope();
  useLabelTarget(heads[current] ?? {});
  const run = useContext(CurrentRun);
  const isTextOnly = run?.kind === "rollout" && !run.has.tokens && run.ready;
  return (
    <div className="page flex items-start gap-4">
      <h1 className="sr-only">Experiences</h1>
      <div className="below-bars w-52 shrink-0 pt-1 max-lg:hidden 2xl:w-64">
        <Contents heads={heads} current={current} onShow={show} />
      </div>
      <div ref={list} className="min-w-0 flex-1 space-y-4">
        {isTextOnly && <p className="px-1 text-xs text-faint">{TEXT_ONLY}</p>}
        {items.map((view, nth) => (
          // The first card stays through a page turn, as rewriting its boxes costs less than making new ones.
          // Ids can repeat on a page that was read ahead of the index.
          <ExperienceCard
            key={nth === 0 ? "first" : `${nth} ${heads[nth]?.id}`}
            view={view}
            list={arrangement}
            leading={nth === 0}
            isCurrent={edit && nth === current}
          />
        ))}
      </div>
    </div>
  );
}
