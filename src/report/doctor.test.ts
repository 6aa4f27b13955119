import { expect, test } from "vitest";
import { type DoctorCheck, renderDiagnosis } from "./doctor.js";

test("the checks stand in columns, above a count of problems and warnings", () => {
  const checks: DoctorCheck[] = [
    { subject: "Node.js", status: "ok", message: "20.19.0" },
    { subject: "Memory", status: "warning", message: "1 GB is free. Use fewer workers." },
    { subject: "Compiler", status: "problem", message: "No solc 0.7.6 is installed. Install it." },
  ];
  expect(renderDiagnosis({ version: "1.2.3", healthy: false, checks })).toMatchInlineSnapshot(`
    "ok       Node.js   20.19.0
    warning  Memory    1 GB is free. Use fewer workers.
    problem  Compiler  No solc 0.7.6 is installed. Install it.

    cupel 1.2.3: 1 problem, 1 warning."
  `);
});
