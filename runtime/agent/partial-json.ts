import { maxNesting, type JsonSchema } from "../tool/index.ts";

type Members = Record<string, unknown>;

/** An object or array that has not closed yet. `value` holds only its finished members. */
interface Frame {
  value: Members | unknown[];
  size: number;
  /** The key whose value is being read. */
  key: string | undefined;
}

// A snapshot copies every open object and array. Each character read pays for this many array items of that,
// so the total stays linear: small outputs get a snapshot for every delta, and long lists get them less often.
const copiesPerCharacter = 32;
const objectMemberCost = 4;

const stringEnd = /["\\]/g;
const literalCharacter = /[\w.+-]/;

/** Reads a JSON object as its text arrives. It is lenient: the finished answer is checked elsewhere. */
export class PartialJson {
  readonly #choices: readonly string[];
  #open: Frame[] = [];
  /** The object, once it has closed. */
  #whole: Members | undefined;
  #string: string | undefined;
  /** The first half of a character, held back until the second arrives. */
  #half = "";
  #escape = "";
  #literal = "";
  #changed = false;
  #credit = 0;

  /** A string that could still become one of `choices` is held back, so an enum is never seen half written. */
  constructor(choices: readonly string[]) {
    this.#choices = choices;
  }

  /** Reads more text. Gives the object so far when there is news; what it gave before is never changed. */
  push(text: string): Members | undefined {
    for (let index = 0; index < text.length && !this.#whole;) {
      if (this.#string === undefined) this.#readStructure(text[index++]!);
      else if (this.#escape) this.#readEscape(text[index++]!);
      else index = this.#readString(text, index);
    }
    this.#credit += text.length * copiesPerCharacter;
    if (!this.#changed) return undefined;
    let cost = 0;
    for (const frame of this.#open) cost += frame.size + objectMemberCost;
    if (cost > this.#credit) return undefined;
    this.#credit -= cost;
    this.#changed = false;
    return this.#whole ?? this.#snapshot();
  }

  #readStructure(char: string): void {
    const frame = this.#open.at(-1);
    if (!frame) {
      if (char === "{") this.#begin({});
      return;
    }
    if (expectsKey(frame) && !/[\s",}]/.test(char)) return this.#restart();
    if (literalCharacter.test(char)) {
      this.#literal += char;
      return;
    }
    // A number is shown only once it has ended: 12 is not part of 120.
    if (this.#literal && !this.#endLiteral()) return this.#restart();
    if (char === '"') this.#string = "";
    else if (char === "{") this.#begin({});
    else if (char === "[") this.#begin([]);
    else if (char === "}" || char === "]") this.#add(this.#open.pop()!.value);
  }

  #readString(text: string, start: number): number {
    stringEnd.lastIndex = start;
    const end = stringEnd.test(text) ? stringEnd.lastIndex - 1 : text.length;
    if (end > start) this.#append(text.slice(start, end));
    if (text[end] === "\\") this.#escape = "\\";
    else if (text[end] === '"') this.#endString();
    return end + 1;
  }

  #readEscape(char: string): void {
    this.#escape += char;
    if (this.#escape[1] === "u" && this.#escape.length < 6) return;
    const text = parseOrUndefined(`"${this.#escape}"`);
    this.#escape = "";
    if (typeof text === "string") this.#append(text);
  }

  #append(piece: string): void {
    const last = piece.charCodeAt(piece.length - 1);
    const endsInHalf = last >= 0xd800 && last <= 0xdbff;
    this.#string += this.#half + (endsInHalf ? piece.slice(0, -1) : piece);
    this.#half = endsInHalf ? piece.slice(-1) : "";
    this.#changed ||= this.#visibleString() !== undefined;
  }

  #endString(): void {
    const text = this.#string + this.#half;
    this.#string = undefined;
    this.#half = "";
    const frame = this.#open.at(-1)!;
    if (expectsKey(frame)) frame.key = text;
    else this.#add(text);
  }

  #endLiteral(): boolean {
    const value = parseOrUndefined(this.#literal);
    this.#literal = "";
    if (value !== undefined) this.#add(value);
    return value !== undefined;
  }

  #begin(value: Frame["value"]): void {
    if (this.#open.length >= maxNesting) return this.#restart();
    // The root is news only once it holds something, since a brace in a preamble may not be the answer's.
    this.#changed ||= this.#open.length > 0;
    this.#open.push({ value, size: 0, key: undefined });
  }

  #add(value: unknown): void {
    const frame = this.#open.at(-1);
    this.#changed = true;
    if (!frame) {
      this.#whole = value as Members;
      return;
    }
    put(frame.value, frame.key, value);
    frame.size += Array.isArray(frame.value) ? 1 : objectMemberCost;
    frame.key = undefined;
  }

  /** What was read is not JSON after all. */
  #restart(): void {
    this.#open = [];
    this.#changed = false;
  }

  #visibleString(): string | undefined {
    const text = this.#string;
    if (!text || expectsKey(this.#open.at(-1)!)) return undefined;
    return this.#choices.some((choice) => choice.length >= text.length && choice.startsWith(text)) ? undefined : text;
  }

  #snapshot(): Members {
    let inner: unknown = this.#visibleString();
    for (let depth = this.#open.length - 1; depth >= 0; depth--) {
      const { value, key } = this.#open[depth]!;
      const copy = Array.isArray(value) ? value.slice() : { ...value };
      if (inner !== undefined) put(copy, key, inner);
      inner = copy;
    }
    return inner as Members;
  }
}

function expectsKey(frame: Frame): boolean {
  return frame.key === undefined && !Array.isArray(frame.value);
}

function put(container: Frame["value"], key: string | undefined, value: unknown): void {
  if (Array.isArray(container)) container.push(value);
  else if (key === "__proto__") Object.defineProperty(container, key, { value, enumerable: true, configurable: true });
  else if (key !== undefined) container[key] = value;
}

export function parseOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Every string that a schema lists in an `enum` or a `const`. */
export function choicesOf(schema: JsonSchema): string[] {
  const choices: unknown[] = [];
  JSON.stringify(schema, (key, value) => {
    if (key === "enum" || key === "const") choices.push(value);
    return value;
  });
  return choices.flat().filter((choice) => typeof choice === "string");
}
