import { expect, onTestFinished, test } from "vitest";
import { chromium, launchBrowser } from "../support/browser.js";
import { repository, run } from "../support/project.js";
import { startServer } from "./support.js";

const tsx = (name) => ["--import", "tsx", `examples/${name}/main.ts`];

test("the invoice example streams, starts again after a bad date, and narrows its union", async () => {
  const { code, output } = await run(process.execPath, tsx("invoice"), { cwd: repository });
  expect(output).toMatch(/reading: Desk lamp\nreading: Bulb\nstarting again: .*payment\.due.*\nreading: Desk lamp\n/);
  expect(output).toContain("Invoice 2027-014: EUR 111.00, due 2027-02-01 to DE89370400440532013000");
  expect(output).toContain("refused at seller.email");
  expect(code).toBe(0);
});

test("the MCP client reaches only its own caller's notes, and cannot delete one", async () => {
  const { code, output } = await run(process.execPath, tsx("notes-mcp"), { cwd: repository });
  expect(output).toContain('Ada, find_notes: [{"id":1,"body":"Buy oat milk"');
  expect(output).toContain('Ada, assistant: Note 1 says "Buy oat milk".');
  expect(output).toContain("Ada, remove_note: This call was denied");
  expect(output).toContain("Bob, find_notes: []");
  expect(code).toBe(0);
});

test.runIf(chromium)("the useChat page chats and approves in Chromium", async () => {
  const [url] = await startServer(process.execPath, tsx("use-chat"), /http:\S+(?=\n)/, { cwd: repository });
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  await page.goto(url);
  async function say(text) {
    await page.getByLabel("Message").fill(text);
    await page.getByRole("button", { name: "Send" }).click();
  }

  await say("Where is order 42?");
  await page.getByText("Order 42 is on its way.").waitFor();
  // Only the server knows which order is meant.
  await say("Cancel it.");
  await page.getByRole("button", { name: "Allow" }).click();
  await page.getByText("Order 42 is cancelled.").waitFor();
  expect(await page.locator("small").allTextContents()).toEqual([
    "find_order: output-available",
    "cancel_order: output-available",
  ]);
  expect(errors).toEqual([]);
});
