import type { z } from "zod";
import type { Task } from "../primitives/task.js";
import type { Session } from "../session/session.js";

export const TOOL_GROUPS = ["source", "chain", "debug", "fuzz", "abi", "verify"] as const;
export type ToolGroup = (typeof TOOL_GROUPS)[number];

/**
 * What a call can change. `chain` tools are left out by `--read-only`; a `destructive` one can
 * also lose state. `local` tools start or stop work of the server's own.
 */
export type Effect = "none" | "local" | "chain" | "destructive";

export type Run<Input, Output> = (session: Session, input: Input, task: Task) => Promise<Output>;

/** What a tool does, typed by the schemas of its arguments and its result. */
export type Action<Input, Output> = Run<z.output<Input>, z.output<Output>>;

/** The one definition of a tool, from which MCP, the library and the reference in the docs come. */
export type Tool<
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodObject = z.ZodObject,
> = {
  name: string;
  title: string;
  group: ToolGroup;
  effect: Effect;
  description: string;
  input: Input;
  output: Output;
  run(session: Session, input: z.output<Input>, task: Task): Promise<z.output<Output>>;
  /** Text that a model can read without the structured result. */
  render(output: z.output<Output>, input?: z.output<Input>): string;
  /** Less of a result that may be long, for a model to read. A program gets all of it. */
  abridge?(output: z.output<Output>, input: z.output<Input>): z.output<Output>;
};
