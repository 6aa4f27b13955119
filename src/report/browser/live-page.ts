// The campaigns of a running server. The page asks it for an update, and can change nothing.
import type { CampaignPage, LiveListing, LiveUpdate } from "../html/campaign-data.js";
import { CampaignView } from "./campaign/campaign.js";
import { button, fill, fillIfChanged, h } from "./dom.js";
import { type Frame, show } from "./frame.js";
import { badge, headline, muted, notices } from "./parts.js";

const PAUSE_MS = 1500;
const PAUSE_AFTER_FAILURE_MS = 10_000;

/** The campaign in view, with the version of each part that has come. */
type Shown = { run: string; view: CampaignView; page: CampaignPage; versions: string[] };

class Live {
  readonly #frame: Frame;
  readonly #trouble = h("div", { class: "trouble", role: "status" });
  readonly #choices = h("div", { class: "choices", role: "group", "aria-label": "Campaigns" });
  readonly #content = h("div");
  #shown: Shown | undefined;
  #timer: number | undefined;
  #asked = 0;

  constructor(frame: Frame) {
    this.#frame = frame;
    frame.main.append(this.#trouble, this.#choices, this.#content);
    addEventListener("hashchange", () => this.ask());
    document.addEventListener("visibilitychange", () => this.ask());
  }

  async ask(): Promise<void> {
    clearTimeout(this.#timer);
    // A tab that nobody sees should not take time from the workers.
    if (document.hidden && this.#asked > 0) return;
    const turn = ++this.#asked;
    const query = { campaign: location.hash.slice(1), have: this.#shown?.versions.join() ?? "" };
    const update = await fetch(`updates?${new URLSearchParams(query)}`)
      .then((reply) => (reply.ok ? (reply.json() as Promise<LiveUpdate>) : undefined))
      .catch(() => undefined);
    if (turn !== this.#asked) return;
    const silence = "The server does not answer. This is what it last reported.";
    const trouble = update ? [] : [silence];
    fillIfChanged(this.#trouble, trouble, () => notices("warning", "Not live.", trouble));
    this.#timer = window.setTimeout(() => this.ask(), update ? PAUSE_MS : PAUSE_AFTER_FAILURE_MS);
    if (update) this.#take(update);
    this.#frame.listSections();
  }

  #take({ campaigns, chosen }: LiveUpdate): void {
    fillIfChanged(this.#choices, [campaigns, chosen?.id], () => {
      return campaigns.length > 1 && campaigns.map((it) => choice(it, it.id === chosen?.id));
    });
    if (!chosen) {
      this.#shown = undefined;
      const waiting = muted("One that is started with fuzz_start appears here.");
      fill(this.#content, headline(badge("plain", "Waiting"), "No campaign yet", waiting));
      return;
    }
    const { id, run, versions, parts } = chosen;
    // A later campaign is listed, but does not take the place of the one being read.
    history.replaceState(null, "", `#${id}`);
    const last = this.#shown?.run === run ? this.#shown : undefined;
    const view = last?.view ?? new CampaignView();
    if (!last) fill(this.#content, view.element);
    const page = { ...last?.page, ...parts } as CampaignPage;
    this.#shown = { run, view, page, versions };
    if (Object.keys(parts).length > 0) view.update(page);
  }
}

function choice({ id, contract, running, failed }: LiveListing, isCurrent: boolean): HTMLElement {
  const choose = (): void => {
    location.hash = id;
  };
  return button(
    { "aria-current": isCurrent },
    choose,
    [h("b", "", contract ?? "…"), " ", muted(`${id}, ${running ? "running" : "ended"}`)],
    failed > 0 && [" ", badge("bad", `${failed} failed`)],
  );
}

void show("live", (_, frame) => new Live(frame).ask());
