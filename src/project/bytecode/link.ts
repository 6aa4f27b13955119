import { type Address, bytesToHex, type Hex, hexToBuffer } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Build, Bytecode, Contract } from "../types.js";

/** The code with each library's address in place. `addresses` is by library id. */
export function link(bytecode: Bytecode, addresses: Record<string, Address>): Hex {
  const bytes = hexToBuffer(bytecode.object);
  for (const [id, ranges] of Object.entries(bytecode.links)) {
    const address = addresses[id];
    if (!address) {
      const message = `The library ${sanitize(id)} has no address. Deploy it first.`;
      throw new CupelError("NOT_DEPLOYABLE", message);
    }
    for (const { start } of ranges) bytes.write(address.slice(2).padStart(40, "0"), start, "hex");
  }
  return bytesToHex(bytes);
}

/** Those of some libraries whose address the code pushes. solc leaves no record of what it has linked. */
export function findLinked(
  code: Bytecode | undefined,
  libraries: Record<string, Address>,
): Record<string, Address> {
  const isPushed = (address: Address): boolean =>
    code?.object.includes(`73${address.slice(2)}`) ?? false;
  return Object.fromEntries(Object.entries(libraries).filter(([, address]) => isPushed(address)));
}

/** A note for each, since a call to a library that is not there fails without a reason. */
export function describeLinked(code: Bytecode, libraries: Record<string, Address> = {}): string[] {
  return Object.entries(findLinked(code, libraries)).map(
    ([id, address]) =>
      `${sanitize(id)} is linked at ${address}, as Foundry's setting libraries says. cupel does not deploy it.`,
  );
}

/** The libraries to deploy before a build's contract, each after those that it needs itself. */
export function listLibraries(build: Build): Contract[] {
  const ordered = new Set<Contract>();
  const visit = (user: Contract, waiting: Contract[]): void => {
    for (const id of Object.keys({ ...user.creation.links, ...user.runtime.links })) {
      const library = build.contracts.find((contract) => contract.id === id);
      if (!library || library.creation.object === "0x") {
        const message = `${sanitize(user.name)} needs the library ${sanitize(id)}, whose code is not in the build. Rebuild the project.`;
        throw new CupelError("NOT_DEPLOYABLE", message);
      }
      if (waiting.includes(library)) {
        const message = `The libraries ${sanitize(user.name)} and ${sanitize(library.name)} need each other's addresses, so neither can be deployed first.`;
        throw new CupelError("NOT_DEPLOYABLE", message);
      }
      if (ordered.has(library)) continue;
      visit(library, [...waiting, library]);
      ordered.add(library);
    }
  };
  visit(build.contract, []);
  return [...ordered];
}
