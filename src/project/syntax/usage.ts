import type { AstNode } from "../compiler/standard-json.js";
import type { Declarations } from "./ast.js";
import { descendants, listExternalReferences } from "./code-nodes.js";

/** What some code refers to. */
type Usage = {
  /** The declarations that it names. */
  named: Set<AstNode>;
  /** The structs to which it has a storage pointer. */
  pointedAt: Set<AstNode>;
  /** Its numbers and strings, as written. */
  literals: Set<string>;
};

/** What the contracts of one compile use. Each declaration is read once. */
export class Usages {
  readonly #declarations: Declarations;
  readonly #direct = new Map<AstNode, Usage>();

  constructor(declarations: Declarations) {
    this.#declarations = declarations;
  }

  /** Of all the code that runs on a contract's storage: its bases', its libraries' and free functions. */
  of(contract: AstNode): Usage {
    const whole = emptyUsage();
    const code = new Set(this.#declarations.lineage(contract));
    for (const node of code) {
      const { named, pointedAt, literals } = this.#getDirect(node);
      for (const struct of pointedAt) whole.pointedAt.add(struct);
      for (const literal of literals) whole.literals.add(literal);
      for (const next of named) {
        whole.named.add(next);
        const owner = this.#declarations.getParent(next);
        if (owner ? owner.contractKind === "library" : !next.contractKind) code.add(next);
      }
    }
    return whole;
  }

  #getDirect(declaration: AstNode): Usage {
    const known = this.#direct.get(declaration);
    if (known) return known;
    const usage = emptyUsage();
    for (const node of descendants(declaration)) {
      const inAssembly = listExternalReferences(node).map((reference) => reference.declaration);
      for (const id of [node.referencedDeclaration, ...inAssembly]) {
        const named = this.#declarations.get(id);
        if (named) usage.named.add(named);
      }
      const type = this.#declarations.get(node.typeName?.referencedDeclaration);
      if (type && node.storageLocation === "storage") usage.pointedAt.add(type);
      if (typeof node.value === "string") usage.literals.add(node.value);
    }
    this.#direct.set(declaration, usage);
    return usage;
  }
}

function emptyUsage(): Usage {
  return { named: new Set(), pointedAt: new Set(), literals: new Set() };
}
