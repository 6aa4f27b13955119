import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import {
  inBrowser,
  measureOverflow,
  openPage,
  pollText,
  printedText,
  region,
} from "../support/browser.js";
import { connect } from "../support/client.js";
import { fixtureText } from "../support/fixtures.js";
import { fuzzIn } from "../support/fuzz-cli.js";
import { scratch } from "../support/scratch.js";

const SAFE = { "Safe.sol": fixtureText("pages/Safe.sol") };
const REASON = "</script><script>window.hacked = 1</script>";

function getStatus(url: string, method: string, headers = {}) {
  return new Promise((resolve, reject) => {
    const asked = request(url, { method, headers }, (reply) => resolve(reply.resume().statusCode));
    asked.on("error", reject).end();
  });
}

inBrowser("the page of a campaign", () => {
  test("cupel fuzz --html shows verdicts, findings, functions, blockers and source", async () => {
    const folder = scratch({ ...SAFE, "config.yaml": "coverageFormats: [lcov]\ncoverageDir: out" });
    const flags = ["--config", "config.yaml", "--test-limit", "5000", "--html", "page.html"];
    const { code, report } = await fuzzIn(folder, ["Safe.sol", ...flags]);
    expect([code, report.htmlPath]).toEqual([1, join(folder, "page.html")]);
    const page = await openPage(report.htmlPath);
    await pollText(page.locator("h1")).toContain("1 of 2 failed");
    await pollText(region(page, "Tests")).toMatch(/Failed echidna_turns .* Passed echidna_shut/);

    const finding = region(page, "echidna_turns");
    await pollText(finding).toMatch(/1 Safe\.arm\(\) .*2 Safe\.jam\(\)/);
    await finding.locator("summary").first().press("Enter");
    await pollText(finding.locator(".line.failing")).toContain('require(!jammed, "<img src=x>");');
    await finding.getByText("Foundry test").click();
    await pollText(finding.locator(".plain-listing")).toMatch(/function test\w+\(\).*arm.*jam/);

    expect(await page.locator(".plot .flag.finding").count()).toBe(1);
    const points = report.stats.coveragePoints.toLocaleString("en-US");
    await pollText(region(page, "Coverage")).toContain(`${points} instructions covered`);
    const { calls } = report.functions.find(({ signature }) => signature === "refuse()");
    await pollText(region(page, "Functions")).toContain(
      `never succeeded ${calls.toLocaleString("en-US")} 100% ${REASON}`,
    );

    await pollText(region(page, "Blockers")).toMatch(/keccak256\(bytes\(word\)\).* never true/);
    await region(page, "Blockers").getByRole("button", { name: "Safe.sol:14" }).click();
    const line = (number: number) => region(page, "Source").locator(`[data-line="${number}"]`);
    await pollText(page.locator(".line.pointed")).toMatch(/^14 ◐.*went one way only/);
    await pollText(line(15)).toContain("✕ 0");
    await pollText(line(10)).toContain("// </script><img src=x>");
    const [lcov] = readdirSync(join(folder, "out"));
    const hits = /^DA:10,(\d+)$/m.exec(readFileSync(join(folder, "out", lcov), "utf8"))?.[1];
    expect(await line(10).locator("[title]").getAttribute("title")).toBe(
      `Ran ${Number(hits).toLocaleString("en-US")} times`,
    );

    await page.setViewportSize({ width: 380, height: 800 });
    await expect.poll(() => measureOverflow(page), { timeout: 60_000 }).toBe(0);
    await page.reload();
    await page.locator("h1").waitFor();
    expect(await printedText(page)).toMatch(/Failed at.*function test\w+\(.*function refuse\(\)/s);
  });

  test("coverageFormats: [html] writes the page, and 300 files are drawn as they are seen", async () => {
    const names = Array.from({ length: 300 }, (_, index) => `Part${index}`);
    const parts = names.map((name, index) => [
      `parts/${name}.sol`,
      `pragma solidity ^0.8.20;\nfunction add${name}(uint x) pure returns (uint) {\n  unchecked { return x * ${index + 2}; }\n}`,
    ]);
    const folder = scratch({
      ...Object.fromEntries(parts),
      "config.yaml": "coverageFormats: [html]\ncoverageDir: out\ntestLimit: 200",
      "Whole.sol": `pragma solidity ^0.8.20;
        ${names.map((name) => `import "./parts/${name}.sol";`).join("\n")}
        contract Whole {
          uint sum;
          function add(uint x) external { ${names.map((name) => `x = add${name}(x);`).join("\n")} sum = x; }
          function echidna_true() external pure returns (bool) { return true; }
        }`,
    });
    const { report } = await fuzzIn(folder, ["Whole.sol", "--config", "config.yaml"]);
    const written = readdirSync(join(folder, "out"));
    expect(written).toEqual([expect.stringMatching(/^covered\.\d+\.html$/)]);
    expect(report.notes.join()).toContain(written[0]);

    const page = await openPage(join(folder, "out", written[0]));
    await pollText(page.locator("h1")).toContain("1 of 1 passed");
    expect(await page.getByRole("treeitem").count()).toBeLessThan(60);
    await page.getByRole("searchbox", { name: "Search files" }).fill("part287");
    await pollText(page.locator(".listing")).toContain("return x * 289;");
  });

  test("the live page follows campaigns, keeps the reader's place and changes nothing", async () => {
    const cupel = await connect({ project: scratch(SAFE), transport: "http" });
    onTestFinished(() => cupel.close());
    const url = new URL("/", cupel.url).href;
    const page = await openPage(url);
    await pollText(page.locator("h1")).toContain("No campaign yet");

    const config = { seed: 1, workers: 1, testLimit: 1e12, timeout: 100 };
    const { campaignId } = await cupel.call("fuzz_start", { contract: "Safe", config });
    const finding = region(page, "echidna_turns");
    await finding.locator("summary").first().click();
    await finding.getByRole("searchbox").fill("turns");
    const source = region(page, "Source").locator(".listing");
    await source.evaluate((element) => element.scrollTo(0, 100));
    const top = async () => (await finding.boundingBox())?.y;
    await finding.evaluate((element) => element.scrollIntoView());
    const before = await top();

    await cupel.call("inject_fuzz_transactions", { transactions: 'open("open sesame")' });
    await pollText(region(page, "echidna_shut")).toContain('open("open sesame")');
    await cupel.call("fuzz_start", { contract: "Safe", config: { ...config, testLimit: 10 } });
    await pollText(page.locator(".headline")).toContain("Every test has failed");
    await pollText(page.getByRole("group", { name: "Campaigns" })).toContain("campaign-2, ended");
    expect(await page.locator(".plot .flag.injection").count()).toBe(1);
    await pollText(region(page, "Injections")).toContain("broke echidna_shut");
    expect(await finding.getByRole("searchbox").inputValue()).toBe("turns");
    expect(await source.evaluate((element) => element.scrollTop)).toBe(100);
    expect(Math.abs((await top()) - before)).toBeLessThan(2);

    await page.getByRole("button", { name: /campaign-2/ }).click();
    await pollText(page.locator(".headline")).toContain("It reached the test limit");
    const { htmlPath } = await cupel.call("fuzz_status", { campaignId, html: true });
    await pollText((await openPage(htmlPath)).locator("h1")).toContain("2 of 2 failed");

    for (const place of [url, `${url}updates`]) {
      expect(await getStatus(place, "POST")).toBe(405);
      expect(await getStatus(place, "GET", { origin: "https://other.example" })).toBe(403);
      expect(await getStatus(place, "GET", { host: "other.example" })).toBe(403);
    }
  });
});
