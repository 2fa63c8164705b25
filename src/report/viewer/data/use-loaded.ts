import { useLayoutEffect, useState } from "preact/hooks";

export interface Loaded<T> {
  done: boolean;
  value?: T;
  error?: string;
}

/** What `load` gives for this key. Until it has come, what an earlier key gave is shown only with `keepsEarlier`. */
export function useLoaded<Key, T>(key: Key, load: (key: Key) => Promise<T>, keepsEarlier = false): Loaded<T> {
  const [state, setState] = useState<Loaded<T> & { key: Key }>();
  // Before the paint, so that what is cached appears without a blank frame.
  useLayoutEffect(() => {
    let wanted = true;
    load(key).then(
      (value) => wanted && setState({ key, done: true, value }),
      (error) => wanted && setState({ key, done: true, error: String(error) }),
    );
    return () => {
      wanted = false;
    };
  }, [key]);
  return state && (keepsEarlier || state.key === key) ? state : { done: false };
}
