import { getCurrentAppRouterState } from "next/dist/client/components/app-router-instance";
import { invalidateSegmentCacheEntries } from "next/dist/client/components/segment-cache/cache";
import { useEffect } from "react";

/** Like the prefetched pages, this outlives the page that set it. */
let prefetchedAt: string | undefined;

/**
 * Drops the prefetched pages when the run's `version` changes, as Next would keep them for minutes.
 * Its only public way to do so also loads the page on screen again.
 */
export function useFreshPrefetches(version: string): void {
  useEffect(() => {
    const router = getCurrentAppRouterState();
    if (router && version !== (prefetchedAt ?? version)) invalidateSegmentCacheEntries(router.nextUrl, router.root);
    prefetchedAt = version;
  }, [version]);
}
