import type { SolcOutput } from "./compiler/standard-json.js";

/** A node of solc's AST, with the fields that we read. Which are present depends on `nodeType`. */
export type AstNode = {
  id: number;
  nodeType: string;
  src: string;
  name?: string;
  nodes?: AstNode[];
  typeDescriptions?: { typeString?: string | null; typeIdentifier?: string | null };
  referencedDeclaration?: number | null;
  // Contracts
  contractKind?: "contract" | "interface" | "library";
  abstract?: boolean;
  fullyImplemented?: boolean;
  linearizedBaseContracts?: number[];
  contractDependencies?: number[];
  // Declarations
  visibility?: string;
  parameters?: AstNode & { parameters: AstNode[] };
  returnParameters?: AstNode & { parameters: AstNode[] };
  functionSelector?: string;
  storageLocation?: string;
  members?: AstNode[];
  anonymous?: boolean;
  indexed?: boolean;
  mutability?: string;
  documentation?: { text?: string } | string | null;
  // Imports
  absolutePath?: string;
  // Type names
  typeName?: AstNode;
  baseType?: AstNode;
  keyType?: AstNode;
  valueType?: AstNode;
  underlyingType?: AstNode;
};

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

  pathOf(node: AstNode): string {
    return this.#byId.get(node.id)?.path ?? "";
  }

  /** The contract that declares a member. */
  parentOf(node: AstNode): AstNode | undefined {
    return this.#byId.get(node.id)?.parent;
  }

  contractId(contract: AstNode): string {
    return `${this.pathOf(contract)}:${contract.name}`;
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

export function typeStringOf(node: AstNode | null | undefined): string {
  return node?.typeDescriptions?.typeString ?? "";
}
