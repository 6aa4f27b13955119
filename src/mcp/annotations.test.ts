import { expect, test } from "vitest";
import { TOOLS } from "../tools/catalog.js";
import { toAnnotations } from "./annotations.js";

const getHints = (name: string, permissions = {}) =>
  toAnnotations(
    TOOLS.find((tool) => tool.name === name),
    permissions,
  );

test("verify_deployment is not read-only where it may run a program", () => {
  expect(getHints("verify_deployment").readOnlyHint).toBe(true);
  expect(getHints("verify_deployment", { allowScripts: true }).readOnlyHint).toBe(false);
});

test.each(["run_test", "export_finding"])("%s can overwrite state, unless read-only", (name) => {
  expect(getHints(name).destructiveHint).toBe(true);
  expect(getHints(name, { readOnly: true }).destructiveHint).toBe(false);
});

test("a tool that may ask a node is open to the world", () => {
  for (const name of ["dump_storage", "read_source", "fork_chain", "fuzz_start", "run_test"]) {
    expect(getHints(name).openWorldHint, name).toBe(true);
  }
  expect(getHints("search_source").openWorldHint).toBe(false);
});
