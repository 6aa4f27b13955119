import type { ContractDefinition, SourceUnit } from "solidity-ast";
import type { SolcOutput } from "../compiler/standard-json.js";
import { getReferencedId, type MaybeNode } from "./nodes.js";

/** What stands at the level of a file or a contract. */
export type Member = (SourceUnit | ContractDefinition)["nodes"][number];

type Kind = Member["nodeType"];
type OfKind<K extends Kind> = Extract<Member, { nodeType: K }>;

export function listTopLevel({ sources }: SolcOutput, path: string): Member[] {
  // Before 0.4.12 solc gave no tree of this form.
  return (sources?.[path]?.ast as SourceUnit | undefined)?.nodes ?? [];
}

/** The declarations at file and contract level of one compile. */
export class Declarations {
  readonly #byId = new Map<number, { node: Member; path: string; parent?: ContractDefinition }>();

  constructor(output: SolcOutput) {
    for (const path of Object.keys(output.sources ?? {})) {
      for (const node of listTopLevel(output, path)) {
        this.#byId.set(node.id, { node, path });
        if (node.nodeType !== "ContractDefinition") continue;
        for (const member of node.nodes) {
          this.#byId.set(member.id, { node: member, path, parent: node });
        }
      }
    }
  }

  get(id: number | undefined): Member | undefined {
    return this.#byId.get(id ?? Number.NaN)?.node;
  }

  getNamedBy(name: MaybeNode): Member | undefined {
    return this.get(getReferencedId(name));
  }

  getPath({ id }: { id: number }): string {
    return this.#byId.get(id)?.path ?? "";
  }

  /** The contract that declares a member. */
  getParent({ id }: { id: number }): ContractDefinition | undefined {
    return this.#byId.get(id)?.parent;
  }

  contractId(contract: ContractDefinition): string {
    return `${this.getPath(contract)}:${contract.name}`;
  }

  getContracts(ids: number[]): ContractDefinition[] {
    return ids.map((id) => this.get(id)).filter((node) => node?.nodeType === "ContractDefinition");
  }

  /** A contract and what it inherits from, most derived first. */
  lineage(contract: ContractDefinition): ContractDefinition[] {
    return this.getContracts(contract.linearizedBaseContracts ?? []);
  }

  all<K extends Kind>(...kinds: K[]): OfKind<K>[] {
    const nodes = [...this.#byId.values()].map(({ node }) => node);
    return nodes.filter((node): node is OfKind<K> => kinds.includes(node.nodeType as K));
  }

  atFileLevel<K extends Kind>(...kinds: K[]): OfKind<K>[] {
    return this.all(...kinds).filter((node) => !this.getParent(node));
  }
}
