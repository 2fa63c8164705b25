import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";

/** Acts on single keys, unless the user is typing. */
export function useKeys(actions: Record<string, (() => void) | undefined>): void {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const typing = event.target instanceof Element && event.target.matches("input[type=search], select");
      const action = Object.hasOwn(actions, event.key) ? actions[event.key] : undefined;
      if (!action || typing || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });
}

const PAGE_KEYS = new Map([
  ["PageDown", 1],
  ["PageUp", -1],
]);
/** The share of the window that one of them moves by. */
const PAGE = 0.8;

/** Has PageUp and PageDown scroll this pane, even after a choice in a dropdown, which they would change. */
export function usePageKeys(pane: RefObject<HTMLElement>): void {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const direction = PAGE_KEYS.get(event.key);
      const { current } = pane;
      const target = event.target as Element;
      if (!direction || !current || event.ctrlKey || target.closest("dialog")) return;
      if (current.contains(target) && !target.matches("select")) return;
      event.preventDefault();
      current.focus({ preventScroll: true });
      // In a narrow window the page itself scrolls.
      const scrolled = current.scrollHeight > current.clientHeight ? current : window;
      scrolled.scrollBy(0, direction * PAGE * innerHeight);
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
