import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import {
  inBrowser,
  measureOverflow,
  openPage,
  pollText,
  printedText,
  region,
} from "../support/browser.js";
import { runCli } from "../support/cli.js";
import { type Connection, connect } from "../support/client.js";
import { fixtureText } from "../support/fixtures.js";
import { scratch, write } from "../support/scratch.js";

const FILE = "src/<img src=x></script>.sol";
const REASON = "</script><script>window.hacked = 1</script>";
const MOTTO = "<img src=x> and a motto that is too long for one slot";
const BUYER = "0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266";
const TOO_MUCH = "1000000000";
const FRAMES = 100_000;

let project: string;
let node: Awaited<ReturnType<typeof startAnvil>>;
let cupel: Connection;
let shop: string;
let failing: string;

const run = (...args: string[]) => runCli([...args, "--rpc", node.url], { cwd: project });

async function simulated(name: string, args: string[], more = {}) {
  const input = { to: shop, function: name, args, html: true, save: false, ...more };
  return (await cupel.call("simulate_tx", input)).htmlPath;
}

inBrowser("the pages of traces and storage", () => {
  beforeAll(async () => {
    project = scratch();
    write(project, { [FILE]: fixtureText("pages/Shop.sol") });
    node = await startAnvil({});
    cupel = await connect({ project, flags: ["--rpc", node.url], env: { CUPEL_HOME: "" } });
    shop = (await cupel.call("deploy_contract", { contract: "Shop" })).address;
    failing = await simulated("browse", ["3", TOO_MUCH]);
  });

  afterAll(async () => {
    await cupel?.close();
    await node?.stop();
  });

  test("a tool writes its page under .cupel/, and takes no path", async () => {
    expect(dirname(failing)).toBe(join(project, ".cupel", "pages"));
    expect(await cupel.text("dump_storage", { address: shop, html: true })).toMatch(
      /\nPage: .+storage-\w+\.html$/,
    );
    const refusal = await cupel.fail("dump_storage", { address: shop, html: "../page.html" });
    expect(refusal.message).toContain("html");
  });

  test("a trace opens at the failing frame, beside its line, with hostile text as text", async () => {
    const page = await openPage(failing);
    await pollText(page.locator("h1")).toContain(REASON);
    await pollText(page.getByRole("treeitem", { selected: true })).toContain("Token.mint");
    await pollText(page.locator(".source")).toContain(`Failed at ${FILE}:12`);
    await pollText(page.locator(".line.failing")).toContain(`"${REASON}"); // <!-- <img src=x>`);
    await pollText(page.locator(".line.failing .token-keyword")).toBe("require");

    await page.getByRole("button", { name: /^Shop\.buy/ }).click();
    await pollText(page.locator(".line.failing")).toContain("token.mint(msg.sender, amount);");
    await page.getByRole("treeitem", { name: /echo\(1\)/ }).click();
    await pollText(page.locator(".line.declared")).toContain("function echo(");
  });

  test("the policy stops a request, even one that the page's own code would make", async () => {
    const page = await openPage(failing);
    const violated = await page.evaluate(`new Promise((resolve) => {
      addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
      fetch("data:,").catch(() => {});
    })`);
    expect(violated).toBe("connect-src");
    await expect.poll(() => page.faults.length).toBeGreaterThan(0);
    expect(page.faults.splice(0).join()).toContain("Content Security Policy");
  });

  test("the call tree folds, moves and searches by keyboard", async () => {
    const page = await openPage(failing);
    const selected = page.getByRole("treeitem", { selected: true });
    const press = async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await page.getByRole("tree").focus();
    await press("ArrowLeft", "ArrowLeft");
    await pollText(selected).toContain("Shop.browse");
    expect(await page.getByRole("treeitem").count()).toBe(1);
    await press("ArrowRight", "ArrowDown", "ArrowDown");
    await pollText(selected).toContain("echo(1)");
    await press("Home", "Enter", "/");
    await page.keyboard.type("ECHO");
    await press("Enter", "Enter");
    await pollText(page.locator(".tally")).toBe("3 of 3");
    await pollText(selected).toContain("echo(2)");
  });

  test("cupel trace shows transfers, net changes, the state diff and where gas went", async () => {
    const snapshot = await cupel.call("create_snapshot", {});
    const sent = { to: shop, function: "buy", args: [2_500_000], value: 9 };
    const { txHash } = await cupel.call("send_tx", sent);
    const { code, stdout } = await run("trace", txHash, "--html", "out/trace.html", "--json");
    await cupel.call("revert_snapshot", { snapshotId: snapshot.snapshotId });
    const { htmlPath, callTrace } = JSON.parse(stdout);
    expect([code, htmlPath]).toEqual([0, join(project, "out", "trace.html")]);

    const page = await openPage(htmlPath, { viewport: { width: 380, height: 800 } });
    await pollText(page.locator(".headline")).toContain("match the receipt");
    await pollText(region(page, "Transfers")).toMatch(/9 wei .* 2\.5 <\/script><img src=x>/);
    await pollText(region(page, "Net changes")).toContain(`${BUYER} −9 wei`);
    await pollText(region(page, "State diff")).toContain("sales Before 7 After 8");
    expect(await measureOverflow(page)).toBe(0);

    const [whole = 0, part = 0] = await Promise.all(
      (await page.locator(".flame").all()).map(async (it) => (await it.boundingBox())?.width),
    );
    expect(part / whole).toBeCloseTo(callTrace[1].gasUsed / callTrace[0].gasUsed, 2);
    await page.getByRole("button", { name: /^Token\.mint: / }).click();
    await page.getByRole("button", { name: "Show in the tree" }).click();
    await pollText(page.getByRole("treeitem", { selected: true })).toContain("Token.mint");
  });

  test(`a trace of ${FRAMES} frames is whole, and only the rows in view are drawn`, async () => {
    const path = await simulated("browse", [`${FRAMES}`, TOO_MUCH], { gasLimit: "300000000" });
    expect(readFileSync(path).length).toBeLessThan(30 * FRAMES);
    const page = await openPage(path);
    await pollText(page.getByRole("treeitem", { selected: true })).toContain("Token.mint");
    expect(await page.getByRole("treeitem").count()).toBeLessThan(60);
    await page.getByRole("searchbox").fill("echo(5432)");
    await pollText(page.getByRole("treeitem", { selected: true })).toContain("→ 5432");
    expect(await page.getByTitle(`in ${FRAMES.toLocaleString("en-US")} calls`).count()).toBe(1);
  });

  test("print gives every row, folded or not, and the failing line", async () => {
    const page = await openPage(failing, { colorScheme: "dark" });
    await page.getByRole("button", { name: "Fold all", exact: true }).click();
    const paper = await printedText(page);
    for (const text of ["echo(0)", "echo(2)", `Token.mint(${BUYER}`, "require(amount < 1e9"]) {
      expect(paper).toContain(text);
    }
  });

  test("cupel storage shows variables as a tree, and a packed slot to scale", async () => {
    expect((await run("storage", shop, "--html", "storage.html")).code).toBe(0);
    const page = await openPage(join(project, "storage.html"));
    await pollText(page.locator("h1")).toContain("Complete");
    await pollText(page.getByRole("tree")).toContain(MOTTO);
    await pollText(page.getByRole("treeitem", { level: 2 })).toContain('"</script>.x" 3');

    const figure = region(page, "Packed slots");
    const word = await figure.locator(".word").boundingBox();
    const toBytes = async (name: string) => {
      const { x, width } = await figure.getByTitle(name).boundingBox();
      const fromRight = word.x + word.width - x - width;
      return [fromRight, width].map((pixels) => Math.abs(Math.round((32 * pixels) / word.width)));
    };
    expect(await toBytes("token")).toEqual([0, 20]);
    expect(await toBytes("sales")).toEqual([20, 3]);
    expect(await toBytes("open")).toEqual([23, 1]);
  });

  test("a verdict puts mismatches, unasserted slots and what was not checked first", async () => {
    const storage = { sales: 8, open: true, motto: MOTTO.replace("one", "two") };
    const claim = { address: shop, contract: "Shop", storage, html: true };
    const verdict = await cupel.call("verify_deployment", claim);
    expect(verdict).not.toHaveProperty("cells");
    const page = await openPage(verdict.htmlPath);
    await pollText(page.locator("h1")).toContain("Not verified");
    const titles = await page.locator("h2").allInnerTexts();
    expect(titles.slice(0, 3)).toEqual(["Mismatches", "Not asserted", "Not checked"]);
    await pollText(region(page, "Mismatches")).toMatch(/sales .*Expected 8 Actual 7/);
    await pollText(region(page, "Not asserted")).toContain("token");
    await pollText(region(page, "Not checked")).toContain(verdict.unchecked[0]);
    const row = (name: RegExp) => pollText(page.getByRole("treeitem", { name }));
    await row(/^open/).toContain("as asserted");
    await row(/^token/).toContain("not asserted");
    // Its first slot, with the length, is as asserted; its text is not.
    await row(/^motto "/).toContain("differs");
  });

  test("cupel verify lists every file, and one that could not run as not verified", async () => {
    expect((await run("scaffold", shop, "--output", "shop.ts")).code).toBe(0);
    const { code } = await run("verify", "shop.ts", "absent.ts", "--html", "verify.html");
    expect(code).toBe(2);
    const page = await openPage(join(project, "verify.html"));
    await pollText(page.locator("h1").first()).toContain("Not verified 1 of 2 checks failed");
    await pollText(page.locator("article").first()).toContain("absent.ts does not exist");
    await pollText(page.locator("article").last()).toMatch(/Verified .* sales 7 .*as asserted/);
  });

  test("--html replaces no file but a page", async () => {
    const { code, stderr } = await run("storage", shop, "--html", FILE);
    expect([code, stderr]).toEqual([2, expect.stringContaining("replaces no other kind of file")]);
    expect(readFileSync(join(project, FILE), "utf8")).toContain("contract Shop");
  });
});
