import type { Session } from "../../session/session.js";
import type { ContractTools } from "./loaded-contracts.js";

type AddedTools = {
  /** The names of the server's own tools, which no contract may take. */
  reserved: readonly string[];
  /** From when the first contract was loaded. */
  contracts?: ContractTools;
};

function create(session: Session): AddedTools {
  const added: AddedTools = { reserved: [] };
  session.givenAbis = () => added.contracts?.bindings() ?? [];
  return added;
}

/** What contracts have added to a session's tools. */
export function getAddedTools(session: Session): AddedTools {
  return session.state(create);
}
