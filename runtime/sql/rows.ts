import type { Codec } from "./codec.ts";
import { decodeValue, type Member } from "./containers.ts";
import type { SqlText } from "./db.ts";
import { SqlResultError } from "./errors.ts";

/** The columns of `sqlc.embed(table)`, gathered in one object. A nullable one is null when all of them are. */
export interface Embedded {
  embed: readonly Member[];
  nullable?: boolean;
}

export type Column = readonly [name: string, codec: Codec | Embedded];

const widthOf = ([, codec]: Column) => ("embed" in codec ? codec.embed.length : 1);

type Reader = (texts: SqlText[], start: number) => Record<string, unknown>;

function objectReader(query: string, columns: readonly Column[]): Reader {
  // Copies of one template share a hidden class, and have own properties even for a name like `__proto__`.
  const template: Record<string, unknown> = Object.fromEntries(columns.map(([name]) => [name, null]));
  const fields = columns.map((column) => {
    const [name, codec] = column;
    const embedded = "embed" in codec ? objectReader(query, codec.embed) : undefined;
    return { name, codec, embedded, width: widthOf(column) };
  });
  return (texts, start) => {
    const row = { ...template };
    let at = start;
    for (const { name, codec, embedded, width } of fields) {
      if (embedded) {
        const isMissing = codec.nullable && texts.slice(at, at + width).every((text) => text === null);
        if (!isMissing) row[name] = embedded(texts, at);
      } else {
        try {
          row[name] = decodeValue(codec as Codec, texts[at] as SqlText);
        } catch (cause) {
          throw new SqlResultError(`${query}: column ${name}: ${(cause as Error).message}`, { cause });
        }
      }
      at += width;
    }
    return row;
  };
}

export function rowReader<Row>(query: string, columns: readonly Column[]): (texts: SqlText[]) => Row {
  const read = objectReader(query, columns);
  const width = columns.reduce((sum, column) => sum + widthOf(column), 0);
  return (texts) => {
    if (texts.length !== width) {
      throw new SqlResultError(`${query}: expected ${width} columns but got ${texts.length}; the schema has changed`);
    }
    return read(texts, 0) as Row;
  };
}
