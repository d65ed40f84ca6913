// Dates and times as ISO 8601 strings. A Date only ever shifts whole seconds, so microseconds survive.
import { refuse, type Codec } from "./codec.ts";

const postgresForm = /^(\d{4,})(-\d\d-\d\d)(?: (\d\d:\d\d:\d\d)(\.\d+)?([+-][\d:]+)?)?( BC)?$/;
const isoForm =
  /^(\d{4}|[+-]\d{6})(-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?)(\.\d+)?(Z|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)?)?$/i;

const isInfinite = (value: unknown) => value === "infinity" || value === "-infinity";

function isoYear(year: number): string {
  if (year >= 0 && year <= 9999) return String(year).padStart(4, "0");
  return (year < 0 ? "-" : "+") + String(Math.abs(year)).padStart(6, "0");
}

/** `2030-01-31T09:30:00` at `offset`, as the same in UTC. */
function inUtc(local: string, offset: string): string {
  const [hours = 0, minutes = 0, seconds = 0] = offset.match(/\d\d/g)?.map(Number) ?? [];
  const ahead = (offset[0] === "-" ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
  return new Date(Date.parse(`${local}Z`) - ahead * 1000).toISOString().slice(0, -5);
}

function toIso(text: string): string {
  if (isInfinite(text)) return text;
  const [, year, monthAndDay, time, fraction = "", offset, bc] =
    postgresForm.exec(text) ?? refuse(`cannot read "${text}": the connection's DateStyle must be ISO`);
  const day = isoYear(bc ? 1 - Number(year) : Number(year)) + monthAndDay;
  if (!time) return day;
  return offset ? `${inUtc(`${day}T${time}`, offset)}${fraction}Z` : `${day}T${time}${fraction}`;
}

/** Postgres has no year 0, and writes earlier years with BC. */
function toPostgres(iso: string): string {
  const yearEnd = iso.indexOf("-", 1);
  const year = Number(iso.slice(0, yearEnd));
  return String(year > 0 ? year : 1 - year).padStart(4, "0") + iso.slice(yearEnd) + (year > 0 ? "" : " BC");
}

interface Parts {
  day: string;
  time: string | undefined;
  fraction: string;
  offset: string | undefined;
}

function encoder(wanted: string, write: (parts: Parts) => string | false): Codec["encode"] {
  return (value) => {
    if (isInfinite(value)) return value;
    const [, year, monthAndDay, time, fraction = "", offset] = (typeof value === "string" && isoForm.exec(value)) || [];
    const day = `${year}${monthAndDay}`;
    // Engines roll a day that the month lacks over into the next month.
    const exists = year && new Date(`${day}T${time ?? "00:00"}Z`).getUTCDate() === Number(day.slice(-2));
    return toPostgres((exists && write({ day, time, fraction, offset })) || refuse(`expected ${wanted}`));
  };
}

/** Whether the text starts with a four-digit year, and is not BC. Such values need no arithmetic. */
const isOrdinary = (text: string) => text[4] === "-" && text[text.length - 1] !== "C";

export const date: Codec = {
  decode: (text) => (isOrdinary(text) ? text : toIso(text)),
  encode: encoder("a date such as 2030-01-31", ({ day, time }) => !time && day),
};

/** Postgres would ignore an argument's offset, so it is applied here: the column is taken to hold UTC. */
export const timestamp: Codec = {
  decode: (text) => (isOrdinary(text) ? `${text.slice(0, 10)}T${text.slice(11)}` : toIso(text)),
  encode: encoder(
    "a date and time such as 2030-01-31T09:30:00",
    ({ day, time = "00:00", fraction, offset = "Z" }) => inUtc(`${day}T${time}`, offset) + fraction,
  ),
};

/** Always UTC. An argument needs an offset, since the session's time zone would otherwise decide its meaning. */
export const timestamptz: Codec = {
  decode: (text) =>
    text[4] === "-" && text.endsWith("+00") ? `${text.slice(0, 10)}T${text.slice(11, -3)}Z` : toIso(text),
  encode: encoder(
    "a date and time with its offset, such as 2030-01-31T09:30:00Z",
    ({ day, time, fraction, offset }) => offset !== undefined && `${inUtc(`${day}T${time}`, offset)}${fraction}Z`,
  ),
};

const rangeBound = /(?<=[[(,])"?([^"[\](),]+)"?(?=[\]),])/g;

/** `tstzrange` and its multirange stay text, with each bound written as a `timestamptz` is. */
export const tstzrange: Codec = {
  decode: (text) => text.replace(rangeBound, (_, bound: string) => timestamptz.decode(bound) as string),
  encode: (value) =>
    typeof value === "string"
      ? value.replace(rangeBound, (_, bound: string) => `"${timestamptz.encode(bound.trim())}"`)
      : refuse("expected a range in a string"),
};
