import { count } from "../../primitives/wording.js";
import { scaffoldInput, scaffoldOutput } from "../../schemas/verify/scaffold.js";
import { defineTool } from "../tool.js";

/** A result holds it twice, and clients take 10 MiB in one message. */
const LONGEST_SOURCE = 4_000_000;

export const scaffoldVerification = defineTool({
  name: "scaffold_verification",
  title: "Scaffold a verification file",
  group: "verify",
  effect: "local",
  description:
    "Writes a typed TypeScript file that asserts a deployment's code, immutables and whole " +
    "storage as they are on the chain. It verifies as it stands, so its values need review. Run " +
    "it with cupel verify, or with verify_deployment's file.",
  input: scaffoldInput,
  output: scaffoldOutput,
  async run(session, given, task) {
    const { scaffoldInProject } = await import("../../actions/verify/scaffold.js");
    const result = await scaffoldInProject(session, given, task);
    if (result.source.length <= LONGEST_SOURCE) return result;
    const note = `source is cut at ${LONGEST_SOURCE} characters, and will not run. With output, the file is written whole.`;
    return {
      ...result,
      source: result.source.slice(0, LONGEST_SOURCE),
      notes: [...result.notes, note],
    };
  },
  render({ source, file, contract, blockNumber, slots, notes }) {
    const remarks = notes.map((note) => `Note: ${note}`);
    if (file === undefined) return [source, ...remarks.map((note) => `// ${note}`)].join("\n");
    const summary = `Wrote ${file}: ${contract} at block ${blockNumber}, with ${count(slots, "slot")}. Its values were read from the chain and need review. It pins that block; cupel verify --block latest checks the present state.`;
    return [summary, ...remarks].join("\n");
  },
});
