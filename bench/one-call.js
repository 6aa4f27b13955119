// Answers tool calls as the server would and ends, so that they can be measured from outside.
// Usage: node one-call.js PROJECT '[["tool", {…}], …]'
import { resolveServerOptions } from "../dist/mcp/options.js";
import { Toolbox } from "../dist/mcp/toolbox.js";
import { Session } from "../dist/session/session.js";

const [project, calls] = process.argv.slice(2);
const settings = resolveServerOptions({ project });
const session = new Session({ ...settings.session, patient: true });
const toolbox = new Toolbox(session, settings);
let saved;
for (const [name, args] of JSON.parse(calls)) {
  const given = name === "get_simulation" ? { ...args, simulationId: saved } : args;
  const { isError, content, structuredContent } = await toolbox.call(name, given, {});
  saved = structuredContent?.simulationId;
  console.log(content[0].text);
  if (isError) process.exitCode = 2;
}
await session.close();
