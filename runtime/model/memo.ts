// Results that are kept for as long as the object they came from lives.

/** For an object that never changes, such as a tool. */
export function memoized<Key extends object, Value extends object>(compute: (key: Key) => Value): (key: Key) => Value {
  const results = new WeakMap<Key, Value>();
  return (key) => {
    let result = results.get(key);
    if (result === undefined) results.set(key, (result = compute(key)));
    return result;
  };
}

/** For an object that may be changed in place. A result depends only on the texts given, and lasts while they do. */
export class TextMemo<Texts extends readonly string[], Value> {
  private readonly compute: (texts: Texts) => Value;
  private readonly known = new WeakMap<object, { texts: Texts; value: Value }>();

  constructor(compute: (texts: Texts) => Value) {
    this.compute = compute;
  }

  get(owner: object, texts: Texts): Value {
    const known = this.known.get(owner);
    if (known && areEqual(known.texts, texts)) return known.value;
    const value = this.compute(texts);
    this.known.set(owner, { texts, value });
    return value;
  }
}

function areEqual(a: readonly string[], b: readonly string[]): boolean {
  for (let index = 0; index < a.length; index++) if (a[index] !== b[index]) return false;
  return a.length === b.length;
}
