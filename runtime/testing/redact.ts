/** Tokens that their start gives away. */
const tokens = [
  /sk-[\w-]{20,}/, // Anthropic, OpenAI
  /AIza[\w-]{35}/, // Google
  /eyJ[\w-]{8,}\.eyJ[\w-]+\.[\w-]+/, // JSON web tokens
  /(?:gh[pousr]|github_pat)_\w{30,}/, // GitHub
  /(?:[sr]k_(?:live|test)|whsec)_\w{20,}/, // Stripe
  /xox[abeprs]-[\w-]{20,}/, // Slack
  /A[KS]IA[A-Z\d]{16}\b/, // AWS
];

const anyOf = (patterns: RegExp[]) => patterns.map(({ source }) => source).join("|");

const credentials = new RegExp(
  anyOf([
    new RegExp(String.raw`(?<=^|[^\w-]|\\[nt])(?:${anyOf(tokens)})`),
    /(?<=Bearer )[\w.~+/=-]{20,}/,
    // The password in a URL.
    /(?<=:\/\/[\w.%-]{0,64}:)[^\s"\\/@]+(?=@)/,
    // A key's lines may be joined as JSON joins them.
    /(?<=-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)(?:[\w\s+/=]|\\+[nr/])+/,
  ]),
  "g",
);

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
    .filter((name) => /(?:KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|_PASS)S?(?:_|$)/i.test(name))
    .map((name) => process.env[name]!.trim())
    .filter((secret) => secret.length >= shortestSecret)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]);
}
