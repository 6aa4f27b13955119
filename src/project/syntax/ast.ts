import type { AstNode, SolcOutput } from "../compiler/standard-json.js";

/** The declarations at file and contract level of one compile. */
export class Declarations {
  readonly #byId = new Map<number, { node: AstNode; path: string; parent: AstNode | undefined }>();

  constructor(output: SolcOutput) {
    for (const [path, { ast }] of Object.entries(output.sources ?? {})) {
      for (const node of ast?.nodes ?? []) {
        this.#byId.set(node.id, { node, path, parent: undefined });
        for (const member of node.nodes ?? []) {
          this.#byId.set(member.id, { node: member, path, parent: node });
        }
      }
    }
  }

  get(id: number | null | undefined): AstNode | undefined {
    return this.#byId.get(id ?? Number.NaN)?.node;
  }

  getPath(node: AstNode): string {
    return this.#byId.get(node.id)?.path ?? "";
  }

  /** The contract that declares a member. */
  getParent(node: AstNode): AstNode | undefined {
    return this.#byId.get(node.id)?.parent;
  }

  contractId(contract: AstNode): string {
    return `${this.getPath(contract)}:${contract.name}`;
  }

  /** A contract and what it inherits from, most derived first. */
  lineage(contract: AstNode): AstNode[] {
    return (contract.linearizedBaseContracts ?? []).flatMap((id) => this.get(id) ?? []);
  }

  all(nodeType: string): AstNode[] {
    return [...this.#byId.values()].map(({ node }) => node).filter((n) => n.nodeType === nodeType);
  }

  atFileLevel(...nodeTypes: string[]): AstNode[] {
    return [...this.#byId.values()]
      .filter(({ node, parent }) => !parent && nodeTypes.includes(node.nodeType))
      .map(({ node }) => node);
  }
}

export function getTypeString(node: AstNode | null | undefined): string {
  return node?.typeDescriptions?.typeString ?? "";
}
