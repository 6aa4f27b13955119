import { type Inspection, rankOf, type Variable } from "./inspection.js";

const SECTIONS = ["Functions that change state", "View and pure functions", "Internal functions"];

export function renderInspection(inspected: Inspection): string {
  const { name, kind, path, line, compiler, address, proxy, inherits, functions } = inspected;
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? ["", `${title}:`, ...lines.map((text) => `  ${text}`)] : [];
  const via = proxy && `${address} is a proxy${proxy.name ? ` (${proxy.name})` : ""}`;
  const lines = [
    name && `${kind} ${name} at ${path}:${line}, solc ${compiler}`,
    proxy ? `${via} for ${proxy.implementation}` : address && `Deployed at ${address}`,
    inherits.length > 0 && `Inherits ${inherits.join(", ")}`,
  ].filter((text) => typeof text === "string");
  for (const [rank, title] of SECTIONS.entries()) {
    const ranked = functions.filter((one) => rankOf(one) === rank);
    lines.push(...section(title, ranked.flatMap(renderFunction)));
  }
  const declarations = (items: { declaration: string }[]): string[] =>
    items.map((i) => i.declaration);
  lines.push(...section("Events", declarations(inspected.events)));
  lines.push(...section("Errors", declarations(inspected.errors)));
  lines.push(...section("Storage", (inspected.storageLayout ?? []).map(renderVariable)));
  for (const struct of inspected.structs ?? []) {
    lines.push(...section(struct.name, struct.members.map(renderVariable)));
  }
  return [...lines, ...section("Notes", inspected.notes ?? [])].join("\n");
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
  return `slot ${slot}${packing}: ${type} ${name}`;
}
