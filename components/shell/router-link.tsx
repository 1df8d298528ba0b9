import NextLink from "next/link";
import { useEffect, useState } from "react";
import type { LinkProps } from "@/components/ui/link";
import { useScope } from "@/components/ui/scope";
import { href } from "@/lib/url/params";

/** A pointer that only crosses a table of links asks for none of them. */
const RESTING_MS = 50;
const TO_EXPERIENCE = `${href.experience({})}?`;

/** A link to an experience is loaded while the pointer rests on it. Other pages can cost far more, and wait for the click. */
export function RouterLink(props: LinkProps) {
  return props.href.startsWith(TO_EXPERIENCE) ? (
    <PrefetchingLink {...props} />
  ) : (
    <NextLink prefetch={false} {...props} />
  );
}

function PrefetchingLink(props: LinkProps) {
  const { isSearching } = useScope();
  const [pointer, setPointer] = useState<"away" | "arrived" | "resting">("away");
  useEffect(() => {
    if (pointer !== "arrived") return;
    const timer = setTimeout(setPointer, RESTING_MS, "resting");
    return () => clearTimeout(timer);
  }, [pointer]);
  return (
    <NextLink
      prefetch={pointer === "resting" && !isSearching}
      onPointerEnter={() => setPointer("arrived")}
      onPointerLeave={() => setPointer("away")}
      // The click's own request is under way.
      onNavigate={() => setPointer("away")}
      {...props}
    />
  );
}
