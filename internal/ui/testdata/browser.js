// Drives the page for TestInABrowser. Each line that it prints is a cue for that test.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const [executablePath, address] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--disable-background-networking", "--disable-component-update", "--disable-quic"] });
try {
  const page = await browser.newPage();
  page.setDefaultTimeout(90000);
  page.on("pageerror", (error) => assert.fail(error));
  page.on("request", (request) => assert.ok(request.url().startsWith(address), request.url()));
  await page.goto(address);
  await page.getByText("No releases yet").waitFor();

  console.log("populate");
  await page.locator("#rows li:first-child", { hasText: "exited with code 1" }).waitFor();
  await page.keyboard.press("/");
  await page.keyboard.type("nothing-like-it");
  await page.getByText("No release matches").waitFor();
  await page.getByRole("searchbox").fill("sho");
  assert.equal(await page.locator("#rows li").count(), 1);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.locator("pre", { hasText: "<img src=x> ***" }).waitFor();
  assert.equal(await page.locator("main img").count(), 0);

  await page.setViewportSize({ width: 360, height: 700 });
  for (const [tab, words] of [["timeline", "Revision 2"], ["history", "Install complete"], ["compare", "value: after"]]) {
    await page.getByRole("link", { name: tab }).click();
    await page.locator("#detail").getByText(words).last().waitFor();
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${tab} is wider than the screen`);
  }

  await page.keyboard.press("Escape");
  await page.getByRole("searchbox").fill("catalog");
  await page.locator("#rows a").click();
  await page.locator(".children").getByText("Pod/").waitFor();
  await page.getByRole("link", { name: "timeline" }).click();
  await page.getByRole("checkbox").waitFor();
  assert.equal(await page.getByText("Created pod").isVisible(), false);
  await page.getByRole("checkbox").check();
  await page.getByText("Created pod").waitFor();
  await page.keyboard.press("Escape");
  console.log("break");
  await page.getByText("Deployment/web: does not exist").waitFor();
  console.log("stop");
  await page.getByText("Lost contact").waitFor();
} finally {
  await browser.close();
}
