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
