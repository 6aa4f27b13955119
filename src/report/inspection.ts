import { toSlot } from "../primitives/bytes.js";
import { getRank, type Inspection, type Variable } from "../schemas/source/inspection.js";
import { joinSections, titled } from "./sections.js";

const SECTIONS = ["Functions that change state", "View and pure functions", "Internal functions"];

export function renderInspection(inspected: Inspection): string {
  const { functions, events, errors, storageLayout = [], structs = [], notes = [] } = inspected;
  const ofRank = (rank: number): string[] =>
    functions.filter((one) => getRank(one) === rank).flatMap(renderFunction);
  const declared = (items: { declaration: string }[]): string[] =>
    items.map(({ declaration }) => declaration);
  return joinSections([
    headingLines(inspected),
    ...SECTIONS.map((title, rank) => titled(title, ofRank(rank))),
    titled("Events", declared(events)),
    titled("Errors", declared(errors)),
    titled("Storage", storageLayout.map(renderVariable)),
    ...structs.map(({ name, members }) => titled(name, members.map(renderVariable))),
    titled("Notes", notes),
  ]);
}

function headingLines(inspected: Inspection): string[] {
  const { name, kind, path, line, compiler, address, proxy, inherits } = inspected;
  const via = proxy && `${address} is a proxy${proxy.name ? ` (${proxy.name})` : ""}`;
  return [
    name && `${kind} ${name} at ${path}:${line}, solc ${compiler}`,
    proxy ? `${via} for ${proxy.implementation}` : address && `Deployed at ${address}`,
    inherits.length > 0 && `Inherits ${inherits.join(", ")}`,
  ].filter((text) => typeof text === "string");
}

function renderFunction(one: Inspection["functions"][number]): string[] {
  const mutability = one.stateMutability === "nonpayable" ? [] : [one.stateMutability];
  const returns = one.returns.length > 0 ? [`returns (${one.returns.join(", ")})`] : [];
  const head = [one.signature, one.visibility, ...mutability, ...one.modifiers, ...returns].join(
    " ",
  );
  const writes = [one.writes.join(", "), ...one.otherWrites].filter(Boolean);
  return [
    `${head}  [${one.path}:${one.line}]`,
    ...(writes.length > 0 ? [`  writes ${writes.join("; ")}`] : []),
  ];
}

function renderVariable({ name, type, slot, offset, bytes }: Variable): string {
  const packing = BigInt(bytes) < 32n ? `, bytes ${offset} to ${offset + Number(bytes) - 1}` : "";
  const place = BigInt(slot) >> 64n > 0n ? toSlot(BigInt(slot)) : slot;
  return `slot ${place}${packing}: ${type} ${name}`;
}
