import { renderStorageValue } from "../../report/chain/storage-value.js";
import { readStorageInput, readStorageOutput } from "../../schemas/chain/read-storage.js";
import { defineTool, lazy } from "../tool.js";

export const readStorage = defineTool({
  name: "read_storage",
  title: "Read storage",
  group: "chain",
  effect: "none",
  description:
    "Reads a contract's storage, private variables too. Give variable to get a value in its true " +
    "type: the layout comes from the project's source, also behind a proxy. Or give slot for a raw " +
    "word of any contract. Transient storage, constants and immutables are not in storage.",
  input: readStorageInput,
  output: readStorageOutput,
  run: lazy(async () => (await import("../../actions/chain/read-storage.js")).readSlotOrVariable),
  render: renderStorageValue,
});
