/** Providers' API keys, bearer tokens, JSON web tokens, and the passwords in URLs. */
const credentials =
  /(?<=^|[^\w-]|\\[nt])(?:sk-[\w-]{20,}|AIza[\w-]{35}|eyJ[\w-]{8,}\.eyJ[\w-]+\.[\w-]+)|(?<=Bearer )[\w.~+/=-]{20,}|(?<=:\/\/[\w.%-]{0,64}:)[^\s"\\/@]+(?=@)/g;

/** A shorter value, such as `postgres`, may well be an ordinary word of a prompt. */
const shortestSecret = 12;

/** The text without credentials: those of a known form, and the values of environment variables named like one. */
export function redact(text: string): string {
  return redactor()(text);
}

/** As `redact`, for many texts: it reads the environment once. */
export function redactor(): (text: string) => string {
  const known = secrets();
  return (text) =>
    known.reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text).replace(credentials, "[redacted]");
}

/** The values of environment variables that are named like credentials, each as it is and as JSON writes it. */
export function secrets(): string[] {
  return Object.keys(process.env)
    .filter((name) => /(?:KEY|TOKEN|SECRET|PASSWORD)S?(?:_|$)/i.test(name))
    .map((name) => process.env[name]!.trim())
    .filter((secret) => secret.length >= shortestSecret)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]);
}
