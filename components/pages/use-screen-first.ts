import { type RefObject, useLayoutEffect } from "react";

/**
 * Lets the first frame of new `content` pass over the children that are off the screen.
 * Left to itself, the browser lays out all that is within a screen and a half before it paints any.
 */
export function useScreenFirst(list: RefObject<HTMLElement | null>, content: string): void {
  // biome-ignore lint/correctness/useExhaustiveDependencies: new content has a first frame again
  useLayoutEffect(() => {
    let waiting: Element[] = [];
    const release = () => {
      for (const child of waiting) child.classList.remove("laid-out-later");
    };
    // By the time of the frame, the router has scrolled.
    let frame = requestAnimationFrame(() => {
      waiting = [...(list.current?.children ?? [])].filter((child) => child.getBoundingClientRect().top > innerHeight);
      for (const child of waiting) child.classList.add("laid-out-later");
      frame = requestAnimationFrame(release);
    });
    return () => {
      cancelAnimationFrame(frame);
      release();
    };
  }, [list, content]);
}
