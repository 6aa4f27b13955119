// Answers tool calls as the server would and ends, so that they can be measured from outside.
// Usage: node one-call.js PROJECT '[["tool", {…}], …]'
import { settle } from "../dist/mcp/options.js";
import { Toolbox } from "../dist/mcp/toolbox.js";
import { Audit } from "../dist/session/session.js";

const [project, calls] = process.argv.slice(2);
const settings = settle({ project });
const audit = new Audit({ ...settings.audit, patient: true });
const toolbox = new Toolbox(audit, settings);
let saved;
for (const [name, args] of JSON.parse(calls)) {
  const given = name === "get_simulation" ? { ...args, simulationId: saved } : args;
  const { isError, content, structuredContent } = await toolbox.call(name, given, {});
  saved = structuredContent?.simulationId;
  console.log(content[0].text);
  if (isError) process.exitCode = 2;
}
await audit.close();
