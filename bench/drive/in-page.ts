/** What a page must show for the clock to stop. */
export interface Goal {
  /** Exactly these experiences, in this order. */
  ids: string[];
  /** A selector that the first of them must hold. */
  holding?: string;
  text?: string;
}

export type Action =
  | { click: string }
  | { pressEnter: string }
  | { select: string; value: string }
  /** The router's own client-side navigation, which links and the pager end in. */
  | { push: string };

export interface Painted {
  /** Since the action, or else since the navigation began. */
  elapsed: number;
  wallClock: number;
}

/**
 * Acts, and resolves after the first frame that shows the goal with no token box missing from the screen.
 * It runs in the browser, so it can use nothing from outside itself.
 */
export function timeToPaint({ goal, action }: { goal: Goal; action?: Action }): Promise<Painted> {
  const PATIENCE_MS = 60_000;
  const shown = () => [...document.querySelectorAll<HTMLElement>("[data-experience]")];

  function lacksBoxes(experience: HTMLElement): boolean {
    // Asking for the place of anything inside would make the browser lay out what it had skipped.
    if (experience.getBoundingClientRect().top >= innerHeight) return false;
    const undrawn = [...experience.querySelectorAll(".token-boxes > [data-from]")].find(
      (chunk) => !chunk.querySelector("[data-token]"),
    );
    return undrawn !== undefined && undrawn.getBoundingClientRect().top < innerHeight;
  }

  function isReached(): boolean {
    const all = shown();
    return (
      all.length === goal.ids.length &&
      all.every((one, nth) => one.dataset.experience === goal.ids[nth] && one.checkVisibility()) &&
      (!goal.holding || Boolean(all[0]?.querySelector(goal.holding))) &&
      (!goal.text || Boolean(document.querySelector("main")?.textContent?.includes(goal.text))) &&
      !all.some(lacksBoxes)
    );
  }

  function find<Found extends HTMLElement>(selector: string): Found {
    const found = document.querySelector<Found>(selector);
    if (!found) throw new Error(`${location.href} has no ${selector}`);
    return found;
  }

  function perform(what: Action): void {
    if ("click" in what) {
      find(what.click).click();
    } else if ("pressEnter" in what) {
      find(what.pressEnter).dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    } else if ("select" in what) {
      const select = find<HTMLSelectElement>(what.select);
      select.value = what.value;
      select.dispatchEvent(new Event("change", { bubbles: true }));
    } else {
      (window as unknown as { next: { router: { push(url: string): void } } }).next.router.push(what.push);
    }
  }

  return new Promise((resolve, reject) => {
    if (action && isReached()) throw new Error(`${JSON.stringify(goal)} was on screen before the action`);
    const started = action ? performance.now() : 0;
    if (action) perform(action);
    const onFrame = () => {
      if (isReached()) {
        // A message that is posted during a frame is delivered once that frame has been painted.
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => resolve({ elapsed: performance.now() - started, wallClock: Date.now() });
        port2.postMessage(null);
      } else if (performance.now() - started > PATIENCE_MS) {
        const ids = shown().map((one) => one.dataset.experience);
        reject(new Error(`${location.href} never showed ${JSON.stringify(goal)}. It shows [${ids}].`));
      } else {
        requestAnimationFrame(onFrame);
      }
    };
    requestAnimationFrame(onFrame);
  });
}
