import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** Tests that need a browser run when `chromium` is on the PATH. */
export const chromium = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);

export async function launchBrowser() {
  const { chromium: driver } = await import("playwright-core");
  return driver.launch({ executablePath: chromium, args: ["--disable-gpu", "--disable-quic"] });
}
