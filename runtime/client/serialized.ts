/** What a value is once it has been through JSON: a `Date` is a string, and methods are gone. */
export type Serialized<Value> = unknown extends Value
  ? unknown
  : Value extends { toJSON(): infer Json }
    ? Json
    : Value extends readonly (infer Item)[]
      ? Serialized<Item>[]
      : Value extends object
        ? {
            [Key in keyof Value as Value[Key] extends (...args: never[]) => unknown ? never : Key]: Serialized<
              Value[Key]
            >;
          }
        : Value;
