// How names in `.af` files become names in TypeScript.

function wordsIn(name: string): string[] {
  return name.replace(/['’]/g, "").match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

function capitalised(word: string): string {
  const first = String.fromCodePoint(word.codePointAt(0)!);
  return first.toUpperCase() + word.slice(first.length);
}

/** `order_id` and `Order id` as `OrderId`. */
export function pascalCase(name: string): string {
  return /^[a-z\d]+$/i.test(name) ? capitalised(name) : wordsIn(name).map(capitalised).join("");
}

/** `order_id` as `orderId`, and `HTTPGet` as `httpGet`. */
export function camelCase(name: string): string {
  const [first = "", ...rest] = wordsIn(name);
  const lowered = first.replace(/^\p{Lu}+(?!\p{Ll})|^\p{Lu}/u, (capitals) => capitals.toLowerCase());
  return lowered + rest.map(capitalised).join("");
}

export function isIdentifier(name: string): boolean {
  // Unicode classes are slow to compile, and most projects never need them.
  return /^[a-z_$][\w$]*$/i.test(name) || /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u.test(name);
}

/** Whether every object inherits a property of this name, as with `constructor` and `__proto__`. */
export function isInherited(name: string): boolean {
  return name in Object.prototype;
}

/** `wanted`, or the first of `wanted2`, `wanted3` and so on that is free. It is added to `taken`. */
export function uniqueName(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let count = 2; taken.has(name); count++) name = `${wanted}${count}`;
  taken.add(name);
  return name;
}
