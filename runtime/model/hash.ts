/** A quick 64-bit hash of a sequence of strings. It notices edits; it is no defence against forgery. */
export class Hash {
  private low = 0x011c9dc5;
  private high = 0x1e3779b9;

  add(text: string): this {
    for (let index = 0; index < text.length; index++) this.mix(text.charCodeAt(index));
    // No character has this value, so "a", "b" differs from "ab".
    this.mix(0x10000);
    return this;
  }

  /** Adds all that another hash has read. */
  join(other: Hash): this {
    this.mix(other.low);
    this.mix(other.high);
    return this;
  }

  /** 48 of the bits: fifteen digits, which no store rounds. */
  toNumber(): number {
    return (this.high >>> 0) * 0x10000 + (this.low >>> 16);
  }

  /** Fourteen letters and digits. */
  toString(): string {
    const digits = (half: number) => (half >>> 0).toString(36).padStart(7, "0");
    return digits(this.high) + digits(this.low);
  }

  private mix(value: number): void {
    this.low = Math.imul(this.low ^ value, 0x85ebca6b);
    this.low ^= this.low >>> 15;
    this.high = Math.imul(this.high + this.low, 0xc2b2ae35);
    this.high ^= this.high >>> 13;
  }
}
