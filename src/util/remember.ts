interface Memory<Key, Value> {
  get(key: Key): Value | undefined;
  set(key: Key, value: NoInfer<Value>): unknown;
}

/** The value that a map or a cache has for the key. It is made and stored if there is none. */
export function remember<Key, Value>(
  memory: Memory<Key, Value>,
  key: Key,
  make: () => NoInfer<Value>,
): Value {
  const value = memory.get(key) ?? make();
  memory.set(key, value);
  return value;
}
