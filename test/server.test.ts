import { expect, test } from "vitest";
import { connect, eachTransport } from "./client.js";

eachTransport("the server", (transport) => {
  test.each([undefined, "2026-07-28"])("answers a client of revision %s", async (revision) => {
    const cupel = await connect({ project: ".", transport, revision });
    expect(await cupel.fail("no_such_tool")).toMatchObject({ code: "UNKNOWN_TOOL" });
    await cupel.close();
  });
});
