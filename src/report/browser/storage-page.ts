import { groupedCount } from "../../primitives/wording.js";
import type { StoragePage } from "../html/storage.js";
import { fill } from "./dom.js";
import { show } from "./frame.js";
import { badge, code, facts, headline, hint, list, notices, section } from "./parts.js";
import { packedSlots, variableTree } from "./storage/variables.js";

void show<StoragePage>("storage", (page, { main }) => {
  const { complete, reason, contract, address, cells, unchecked, notes } = page;
  const slots = groupedCount(page.slots, "slot");
  const packed = packedSlots(cells);
  const empty = hint(complete ? "Every slot is zero." : "No slot could be listed.");
  fill(
    main,
    headline(
      complete ? badge("good", "Complete") : badge("warning", "Not complete"),
      `Storage of ${contract ?? address}`,
      notices("warning", "Warning", reason ? [reason] : []),
      facts("across", [
        ["Address", code(address)],
        ["Implementation", code(page.implementation)],
        ["Holds", complete ? `${slots} in use, and every other is zero` : `${slots} listed`],
        ["Block", page.blockNumber],
        ["Block hash", code(page.blockHash)],
        ["Storage root", code(page.storageRoot)],
      ]),
    ),
    unchecked.length > 0 && section("Not checked", list(unchecked, "warning")),
    section("Variables", cells.length > 0 ? variableTree(cells) : empty),
    packed && section("Packed slots", packed),
    notes.length > 0 && section("Notes", list(notes)),
  );
});
