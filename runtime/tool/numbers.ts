const stringsAndNumbers = /"[^"\\]*(?:\\.[^"\\]*)*"|\d[\d.e+-]*/gi;

const significant = (digits: string) => digits.replace(/e.*|\./g, "").replace(/(?<!0)0+$/, "");

function isLost(token: string): boolean {
  const value = Number(token);
  return value === Infinity || (/^\d{16,}$/.test(token) && significant(value.toExponential()) !== significant(token));
}

/** The first number in valid JSON that `JSON.parse` turns into another integer, or into Infinity. */
export function lostNumber(json: string): string | undefined {
  if (!/\d{16}|\de\+?\d{3}/i.test(json)) return undefined;
  for (const [token] of json.matchAll(stringsAndNumbers)) if (isLost(token)) return token;
  return undefined;
}
