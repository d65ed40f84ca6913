const emailAtom = /^[\w!#$%&'*+/=?^`{|}~-]+$/;
const hostLabel = /^(?!-)[a-z\d-]+(?<!-)$/i;

export function isEmail(text: string): boolean {
  const [local, host, extra] = text.split("@");
  if (host === undefined || extra !== undefined || !host.includes(".")) return false;
  return (
    local!.split(".").every((atom) => emailAtom.test(atom)) && host.split(".").every((label) => hostLabel.test(label))
  );
}

export function isUuid(text: string): boolean {
  return /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text);
}

// RFC 3986: a scheme, an optional bracketed IP address as the host, then only the characters a URI may hold.
const uri = /^[a-z][a-z\d+.-]*:(?:\/\/(?:[^/@[\]]*@)?\[[\da-f:.]+\]|[^?#[\]])[^#[\]]*(?:#[^#[\]]*)?$/i;
const outsideUri = /[^\w.~:/?#[\]@!$&'()*+,;=%-]|%(?![\da-f]{2})/i;

export function isUri(text: string): boolean {
  return !outsideUri.test(text) && uri.test(text);
}

export function isDate(text: string): boolean {
  if (!/^\d{4}-\d\d-\d\d$/.test(text)) return false;
  // Engines roll a day that the month lacks over into the next month.
  return new Date(text).getUTCDate() === Number(text.slice(8));
}

const time = /^[t ](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:z|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)$/i;

export function isDateTime(text: string): boolean {
  return isDate(text.slice(0, 10)) && time.test(text.slice(10));
}

/** The JSON Schema formats that decoders enforce, and how to ask a model for each. */
export const formats: ReadonlyMap<string, { test(text: string): boolean; wanted: string }> = new Map([
  ["email", { test: isEmail, wanted: "an email address" }],
  ["uuid", { test: isUuid, wanted: "a UUID" }],
  ["uri", { test: isUri, wanted: "an absolute URI" }],
  ["date", { test: isDate, wanted: "a date such as 2030-01-31" }],
  ["date-time", { test: isDateTime, wanted: "a date and time with its offset, such as 2030-01-31T09:30:00Z" }],
]);
