import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { chromium, launchBrowser } from "../support/browser.js";
import { createProject } from "../support/project.js";
import { eventually } from "../watch/support.js";
import { markup, shop } from "./shop.js";
import { startDev } from "./support.js";

describe.runIf(chromium)("af dev in a browser", () => {
  const project = createProject(shop);
  let dev, browser, page, faults;

  beforeAll(async () => {
    [dev, browser] = await Promise.all([
      startDev(project, ["--model", "model.ts", "--seed", "seed.sql"]),
      launchBrowser(),
    ]);
  });
  afterAll(() => browser.close());

  beforeEach(async () => {
    page = await browser.newPage();
    faults = [];
    page.on("pageerror", (error) => faults.push(error));
    page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(dev.url) || faults.push(request.url()));
    await page.goto(dev.url);
  });
  afterEach(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });

  const open = (name) => page.getByRole("link", { name, exact: true }).click();
  const button = (name) => page.getByRole("button", { name, exact: true });
  const field = (name) => page.getByLabel(name, { exact: true });
  const tab = (name) => page.getByRole("tab", { name }).click();
  const shows = (selector, text) =>
    eventually(async () => expect((await page.locator(selector).allTextContents()).join("\n")).toContain(text));
  async function say(message) {
    // Enter does nothing until the last turn has ended.
    await button("Send").waitFor();
    await field("Message").fill(message);
    await field("Message").press("Enter");
  }

  test("the preview follows the form and the file, and shows errors in place", async () => {
    await open("Letter");
    await field("name").fill("Ada");
    await field("days").fill("9");
    await field("title").fill("Lamp");
    await button("+ Add item").click();
    await field("title").last().fill("Desk");
    await shows(".rendered", "Dear Ada, sorry. [Lamp] [Desk]");
    expect(await page.locator("mark").allTextContents()).toEqual(["Ada", "Lamp", "Desk"]);
    await shows(".card .detail", "tokens · 30 characters");

    project.save("letter.af", ".title Letter\nHi <!name>, from <!city>.\n");
    await field("city").fill("Oslo");
    await shows(".rendered", "Hi Ada, from Oslo.");

    project.save("letter.af", ".title Letter\nHi <?name>\n");
    await shows(".problems", "error AF003");
    await tab("Source");
    await shows(".line.error", "Hi <?name>");

    project.save("letter.af", ".title Letter\nBye <!name>\n");
    await shows(".summary", "No problems");
    await tab("Preview");
    await page.reload();
    await shows(".rendered", "Bye Ada");
  });

  test("a chat with an approval is saved as a test that passes offline", async () => {
    await field("shop").fill("Acme");
    await field("owner").fill("ada");
    await say("cancel_order 3");
    await shows(".call", "needs approval");
    expect(await button("Save as test").isDisabled()).toBe(true);
    await button("Approve").click();
    await shows(".total", "200 in, 14 out");
    await shows(".call .badge", "done");

    await button("Save as test").click();
    await field("Test name").fill("Cancelling needs approval");
    await page.keyboard.press("Enter");
    await shows("dialog", ".approve cancel_order");
    await page.keyboard.press("Enter");
    await page.locator("dialog").waitFor({ state: "detached" });

    expect(project.read("support.af")).toContain(".expect calls cancel_order id eq 3");
    const { code, output } = await project.af("test");
    expect(output).toContain("1 passed");
    expect(code).toBe(0);
    expect(await button("Save as test").isDisabled()).toBe(false);
  });

  test("calls are denied one by one, with a reason, and a missing tool is answered by hand", async () => {
    await field("owner").fill("bob");
    await say("cancel_order 1 2");
    await field("Reason for denying").first().fill("Too late");
    await button("Deny").first().click();
    await shows(".call.bad", "Too late");
    await button("Deny").click();
    await shows(".turn", "Got ");
    expect(await page.locator(".call .badge").allTextContents()).toEqual(["denied", "denied"]);

    await say("track 2");
    await field("Result").fill("in Bergen");
    await button("Return").click();
    await shows(".turn", "Got in Bergen");
  });

  test("a chat goes on after a failure and after being stopped", async () => {
    await say("crash");
    await shows(".timeline .notice", "the model broke");
    await eventually(async () => expect(await field("Message").inputValue()).toBe("crash"));
    await say("track 1");
    await field("Result").waitFor();
    await button("Stop").click();
    await shows(".call .badge", "stopped");
    await say("again");
    await shows(".turn", "again");
  });

  test("text from the database and the model stays text", async () => {
    await field("owner").fill("ada");
    await say("find_order 1");
    await shows(".turn .text", JSON.stringify(markup));
    await shows(".call", JSON.stringify(markup));
    expect(await page.locator("main img").count()).toBe(0);
  });

  test("a route is tried as a chosen caller", async () => {
    await open("PATCH /orders/{id}");
    await field("id").fill("2");
    await field("item").fill("Chair");
    for (const [owner, status] of [
      ["", "401 Unauthorized"],
      ["ada", "404 Not Found"],
      ["bob", "200 OK"],
    ]) {
      await field("owner").fill(owner);
      await button("Send").click();
      await shows(".card h2", `${status} PATCH /orders/2`);
    }
    await shows(".code", '{"item":"Chair"}');
    await button("Reset database").click();
    await shows(".reset", "It was reset");
    await open("find_order");
    await field("id").fill("2");
    await field("id").press("Control+Enter");
    await shows(".code", "Lamp");
  });

  test("the form builds unions and types that contain themselves", async () => {
    await open("claim");
    await tab("Try");
    await button("+ Add method").click();
    await button("+ Add first").click();
    await field("type").last().selectOption("card");
    await field("last4").fill("12");
    await button("Check").click();
    await shows(".code", "method.first.last4");
    await field("last4").fill("1234");
    await button("Check").click();
    await shows(".card .badge.good", "valid");
  });

  test("the keyboard alone reaches a tool's schemas and code", async () => {
    await field("Filter").waitFor();
    await page.keyboard.press("/");
    await page.keyboard.type("track");
    await page.keyboard.press("Enter");
    await shows("h1", "track");
    for (const key of ["Tab", "Tab", "ArrowRight"]) await page.keyboard.press(key);
    await shows(".grid", '"input_schema"');
    await page.keyboard.press("End");
    await shows(".code", "export const trackTool");
    expect(await page.locator(".pane").evaluate((pane) => pane.scrollTop)).toBeGreaterThan(0);
  });

  test("the page says when the server has stopped", async () => {
    await shows(".live", "Live");
    dev.stop();
    await shows(".live", "Offline");
  });
});
