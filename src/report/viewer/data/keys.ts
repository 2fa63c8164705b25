import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";

/** Acts on single keys, unless the user is typing. */
export function useKeys(actions: Record<string, (() => void) | undefined>): void {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const typing = event.target instanceof Element && event.target.matches("input[type=search]");
      const action = Object.hasOwn(actions, event.key) ? actions[event.key] : undefined;
      if (!action || typing || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });
}

/** Has PageUp and PageDown scroll this pane, even after a choice in a dropdown or in the list. */
export function usePageKeys(pane: RefObject<HTMLElement>): void {
  useLayoutEffect(() => {
    const onKey = ({ key, target }: KeyboardEvent): void => {
      if (key !== "PageDown" && key !== "PageUp") return;
      const isInside =
        target instanceof Element && pane.current?.contains(target) && !target.matches("select");
      if (!isInside) pane.current?.focus({ preventScroll: true });
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
