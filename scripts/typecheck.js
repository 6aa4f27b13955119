// Checks the types of the source: the host's, the pages' and the example agent's.
import { tsc } from "./tsc.js";
import "./build.js";

for (const project of [".", "src/report/browser", "examples/agent"]) {
  const complaints = tsc(project);
  process.stderr.write(complaints);
  if (complaints) process.exitCode = 1;
}
