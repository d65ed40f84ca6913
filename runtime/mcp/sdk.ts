// An app that only uses another server's tools lacks this package. Bundlers forgive that only inside a `try`.

export async function loadSdk() {
  try {
    return await import("@modelcontextprotocol/server");
  } catch (cause) {
    throw missingSdk(cause);
  }
}

export async function loadStdioSdk() {
  try {
    return await import("@modelcontextprotocol/server/stdio");
  } catch (cause) {
    throw missingSdk(cause);
  }
}

function missingSdk(cause: unknown): Error {
  const name = "@modelcontextprotocol/server";
  return new Error(`serving MCP needs the package "${name}". Install it with: npm install ${name}`, { cause });
}
