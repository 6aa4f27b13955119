import { CupelError } from "../../primitives/errors.js";
import { sanitizeLines } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import { count } from "../../primitives/wording.js";
import { type OpenedFile, openFile } from "../../project/sources/browse.js";
import type { ReadSourceAction, ReadSourceInput } from "../../schemas/source/read-source.js";
import type { Session } from "../../session/session.js";
import type { DeployedFile } from "./deployed-source.js";

const MAX_CHARACTERS = 200_000;

type Opened = Pick<OpenedFile, "file" | "content"> & Partial<OpenedFile & DeployedFile>;

/** Lines of a project's file, or of a deployed contract's source. */
export const readSourceLines: ReadSourceAction = async (session, input, task) => {
  const opened = await open(session, input, task);
  const lines = opened.content.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const { startLine = 1, endLine = Number.POSITIVE_INFINITY } = input;
  if (endLine < startLine) {
    const message = `endLine ${endLine} is before startLine ${startLine}. Swap them.`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  if (startLine > Math.max(lines.length, 1)) {
    const message = `startLine is ${startLine}, but the file has ${count(lines.length, "line")}.`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }

  const wanted = lines.slice(startLine - 1, endLine);
  const given = fitting(wanted);
  const text = given.join("").slice(0, MAX_CHARACTERS);
  const content = sanitizeLines(text);
  const last = startLine + given.length - 1;
  const notes = opened.notes ?? [];
  if (text.length < wanted.join("").length) {
    const next = given.length < wanted.length ? ` Go on with startLine ${last + 1}.` : "";
    notes.push(`Cut at the limit of ${MAX_CHARACTERS} characters.${next}`);
  }
  if (content !== text) {
    notes.push("It holds invisible or control characters, shown as <U+…>. They can disguise code.");
  }
  return {
    content,
    lines: lines.length,
    path: sanitizeLines(opened.file).replaceAll("\n", " "),
    size: opened.size ?? Buffer.byteLength(opened.content),
    ...(opened.modified && { lastModified: opened.modified.toISOString() }),
    ...(opened.files && { files: opened.files }),
    startLine,
    endLine: last,
    ...(notes.length > 0 && { notes }),
  };
};

async function open(session: Session, input: ReadSourceInput, task: Task): Promise<Opened> {
  const { path, address, rpc } = input;
  if (address !== undefined) {
    const { openDeployed } = await import("./deployed-source.js");
    return openDeployed(session, { path, address, rpc }, task);
  }
  if (path === undefined) {
    const message = "path is required. Give a file's path, or address for a deployed contract.";
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  return openFile(await (await session.project()).sources(), path, session.options.sourceFolder);
}

/** As many whole lines as the limit allows, and at least one. */
function fitting(lines: string[]): string[] {
  let length = 0;
  return lines.filter((line, index) => {
    length += line.length;
    return index === 0 || length <= MAX_CHARACTERS;
  });
}
