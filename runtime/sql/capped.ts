// Keeps what a SQL tool gives the model to a size, and tells the model what it is not seeing.

export type Row = Record<string, unknown>;

const sizeOf = (value: unknown) => JSON.stringify(value).length;

export function cappedRow(row: Row, maxChars: number): unknown {
  if (sizeOf(row) <= maxChars) return row;
  const { shown, note } = shortened(row, maxChars);
  return { truncated: note, row: shown };
}

export function cappedRows(rows: Row[], maxRows: number, maxChars: number): unknown {
  const most = Math.min(rows.length, maxRows);
  let [count, chars] = [0, 0];
  while (count < most && (chars += sizeOf(rows[count]) + 1) <= maxChars) count++;
  if (count === rows.length) return rows;
  const onlyFirst = (some: number) =>
    `These are only the first ${some} of ${rows.length} rows. Narrow the request to see others.`;
  if (count > 0 || most === 0) return { truncated: onlyFirst(count), rows: rows.slice(0, count) };
  // No narrower request would show the model a row that is too long by itself.
  const { shown, note } = shortened(rows[0]!, maxChars - 1);
  return { truncated: rows.length > 1 ? `${onlyFirst(1)} ${note}` : note, rows: [shown] };
}

/** Short values, such as an id, stay whole, and the long ones share the room that is left. */
function shortened(row: Row, maxChars: number): { shown: Row; note: string } {
  const shown = { ...row };
  const cut: string[] = [];
  const columns = Object.entries(row).map(([name, value]) => ({ name, value, size: sizeOf(value) }));
  let room = maxChars - columns.reduce((rest, { size }) => rest - size, sizeOf(row));
  for (const [index, { name, value, size }] of columns.sort((a, b) => a.size - b.size).entries()) {
    const share = Math.floor(room / (columns.length - index));
    // A number's first digits would be another number.
    if (size > share && value !== null && (typeof value === "string" || typeof value === "object")) {
      shown[name] = startOf(typeof value === "string" ? value : JSON.stringify(value), share);
      cut.push(name);
    }
    room -= sizeOf(shown[name]);
  }
  return { shown, note: `The row is too long to show whole. These values are cut short: ${cut.join(", ")}.` };
}

/** The start of `text` that takes `maxChars` as JSON, quotes and escapes included. */
function startOf(text: string, maxChars: number): string {
  let [end, chars] = [0, sizeOf("")];
  for (const character of text) {
    if ((chars += sizeOf(character) - 2) > maxChars) break;
    end += character.length;
  }
  return text.slice(0, end);
}
