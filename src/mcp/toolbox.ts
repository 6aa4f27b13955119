import type { CallToolResult, Tool as ToolDescription } from "@modelcontextprotocol/server";
import { getAddedTools } from "../actions/contract/added-tools.js";
import { TENDERLY_TOOLS } from "../compat/tenderly/tools.js";
import type { Resource } from "../contract-tools/event-resource.js";
import { CupelError, integersAsText, toFailure } from "../primitives/errors.js";
import { didYouMean } from "../primitives/nearest.js";
import { sanitize } from "../primitives/sanitize.js";
import type { Task } from "../primitives/task.js";
import { parseToolArguments } from "../schemas/parse-arguments.js";
import type { Tool } from "../schemas/tool.js";
import type { Session } from "../session/session.js";
import { TOOLS } from "../tools/catalog.js";
import { describeTool } from "./describe.js";
import type { ServerSettings } from "./options.js";
import { withoutSecrets } from "./secrets.js";

/** The tools that one server offers, on the one session that all its clients share. */
export class Toolbox {
  readonly #session: Session;
  readonly #settings: ServerSettings;
  readonly #only: Tool[] | undefined;
  #descriptions: ToolDescription[] | undefined;

  /** With `only`, there are no other tools. */
  constructor(session: Session, settings: ServerSettings, only?: Tool[]) {
    this.#only = only;
    this.#session = session;
    this.#settings = settings;
    getAddedTools(session).reserved = TOOLS.map(({ name }) => name);
  }

  list(): ToolDescription[] {
    const describe = (tool: Tool): ToolDescription => describeTool(tool, this.#session.options);
    this.#descriptions ??= this.#served().map(describe);
    return [...this.#descriptions, ...this.#added().map(describe)];
  }

  /** Changes when the lists of tools and resources do. */
  get revision(): number {
    return getAddedTools(this.#session).contracts?.revision ?? 0;
  }

  resources(): Resource[] {
    return getAddedTools(this.#session).contracts?.resources() ?? [];
  }

  /** A resource's JSON, or nothing if there is none at that URI. */
  async read(uri: string, task: Task): Promise<string | undefined> {
    const [base, query] = uri.split("?");
    const resource = this.resources().find((candidate) => candidate.uri === base);
    if (!resource) return undefined;
    return JSON.stringify(await resource.read(this.#session, new URLSearchParams(query), task));
  }

  /** Rejects only if there is no such tool. Its failure is an error result that a model can correct. */
  async call(name: string, given: Record<string, unknown>, task: Task): Promise<CallToolResult> {
    const tool = this.#find(name);
    try {
      // The server may have closed while the tools were loading. Nothing may start after that.
      task.signal?.throwIfAborted();
      const input = parseToolArguments(tool, given);
      const output = await tool.run(this.#session, input, task);
      // The clients of a replaced server are programs, which expect all of a result.
      const shown = this.#settings.profile ? output : (tool.abridge?.(output, input) ?? output);
      // Serialising here turns a result that cannot be sent into a failure, not a lost reply.
      const json = JSON.stringify(shown);
      const text = this.#settings.profile?.jsonText ? json : tool.render(output, input);
      return { content: [{ type: "text", text }], structuredContent: JSON.parse(json) };
    } catch (error) {
      const failure = { tool: sanitize(name, 120), ...toFailure(error) };
      failure.message += this.#caveats(failure.message);
      const text = withoutSecrets(JSON.stringify(failure, integersAsText), given);
      return { content: [{ type: "text", text }], isError: true };
    }
  }

  /** An error's next step may name a tool that this server does not offer. */
  #caveats(message: string): string {
    const words = message.split(/\W+/);
    const caveats = TOOLS.filter(({ name }) => words.includes(name)).map((tool) => {
      const flag = this.#excludedBy(tool);
      return flag ? ` Here ${tool.name} is left out by ${flag}.` : "";
    });
    return caveats.join("");
  }

  /** Tools under another server's names exist only in its profile. */
  #known(): Tool[] {
    if (this.#only) return this.#only;
    const named = this.#settings.profile?.tools ?? [];
    return [...TOOLS, ...TENDERLY_TOOLS.filter(({ name }) => named.includes(name))];
  }

  #served(): Tool[] {
    return this.#known().filter((tool) => this.#excludedBy(tool) === undefined);
  }

  #added(): Tool[] {
    return this.#only ? [] : (getAddedTools(this.#session).contracts?.tools() ?? []);
  }

  #excludedBy(tool: Tool): string | undefined {
    const { profile, groups, contract, session } = this.#settings;
    if (contract) return "--abi";
    if (profile && !profile.tools.includes(tool.name)) return "--compat";
    if (!groups.includes(tool.group)) return "--tools";
    if (session.readOnly && (tool.effect === "chain" || tool.effect === "destructive"))
      return "--read-only";
    return undefined;
  }

  #find(name: string): Tool {
    const added = this.#added().find((candidate) => candidate.name === name);
    if (added) return added;
    const tool = this.#known().find((candidate) => candidate.name === name);
    if (!tool) {
      const names = [...this.#served(), ...this.#added()].map((served) => served.name);
      const hint = didYouMean(name, names) || " Ask for the list of tools.";
      throw new CupelError("UNKNOWN_TOOL", `There is no tool ${sanitize(name, 120)}.${hint}`);
    }
    const flag = this.#excludedBy(tool);
    if (flag) {
      const message = `${name} is left out by ${flag}. Only the user can restart the server with it.`;
      throw new CupelError("UNKNOWN_TOOL", message);
    }
    return tool;
  }
}
