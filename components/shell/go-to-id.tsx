import { useRouter } from "next/navigation";
import { type SubmitEvent, useEffect, useRef } from "react";
import { useKeys } from "@/components/ui/use-keys";
import { href } from "@/lib/url/params";
import { anchorOf, idInAnchor, localLink } from "@/lib/url/typed-id";

export function GoToId({ run }: { run: string | null }) {
  const router = useRouter();
  const input = useRef<HTMLInputElement>(null);
  useKeys({ g: () => input.current?.select() });

  // An anchor from Trinity's viewer names an experience that is usually on another page.
  useEffect(() => {
    const follow = () => {
      const id = idInAnchor(location.hash);
      const linkedRun = new URLSearchParams(location.search).get("run");
      if (id && !document.getElementById(anchorOf(id))) router.replace(href.go({ run: linkedRun, id }));
    };
    follow();
    window.addEventListener("hashchange", follow);
    return () => window.removeEventListener("hashchange", follow);
  }, [router]);

  const go = (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    const id = input.current?.value.trim();
    if (!id) return;
    input.current?.blur();
    router.push(localLink(id) ?? href.go({ run, id }));
  };
  return (
    <form action="go" className="relative flex min-w-28 items-center max-sm:grow" onSubmit={go}>
      {run !== null && <input type="hidden" name="run" value={run} />}
      <input
        ref={input}
        name="id"
        aria-label="Go to ID"
        placeholder="Go to ID"
        title="A whole id, a unique part of one, or a link"
        autoComplete="off"
        spellCheck={false}
        className="field peer w-32 max-sm:grow 2xl:w-52 not-placeholder-shown:font-mono not-placeholder-shown:text-xs"
        onKeyDown={(event) => event.key === "Escape" && event.currentTarget.blur()}
      />
      <kbd className="key key-hint pointer-events-none absolute right-1.5 peer-not-placeholder-shown:hidden peer-focus:hidden">
        g
      </kbd>
    </form>
  );
}
