import { createHash } from "node:crypto";
import { join } from "node:path";
import { type HtmlPage, renderPage } from "../report/html/document.js";
import type { Session } from "../session/session.js";
import { writeAtomically } from "../store/atomic.js";
import { workingFolder } from "../store/home.js";

/** Writes a tool's page and gives its path. The caller of a tool has no say in where that is. */
export async function savePage(session: Session, page: HtmlPage): Promise<string> {
  const html = await renderPage(page);
  const path = session.options.pageFile ?? (await ownPath(session, page, html));
  await writeAtomically(path, html);
  return path;
}

async function ownPath(session: Session, { kind }: HtmlPage, html: string): Promise<string> {
  const folder = await workingFolder((await session.project()).root, "pages");
  const id = createHash("sha256").update(html).digest("hex").slice(0, 12);
  return join(folder, `${kind}-${id}.html`);
}
