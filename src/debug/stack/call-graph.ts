import { decodeSourceMap } from "../../project/bytecode/source-map.js";
import {
  type CallSite,
  type Definition,
  findFunctionAt,
  isFunction,
} from "../../project/syntax/source-index.js";
import type { Build, Bytecode, SourceFile } from "../../project/types.js";

const graphs = new WeakMap<Bytecode, CallGraph>();

/** Which of a contract's functions may call which, as far as names and arities tell. */
export class CallGraph {
  readonly #own: string;
  readonly #libraries: Set<string | undefined>;
  readonly #files = new Map<Definition, SourceFile>();
  readonly #byName = new Map<string, Definition[]>();
  readonly #callees = new Map<Definition, Definition[]>();

  static of(build: Build, code: Bytecode): CallGraph {
    // Builds without sources share their empty code.
    if (!build.sources) return new CallGraph(build, code);
    const graph = graphs.get(code) ?? new CallGraph(build, code);
    graphs.set(code, graph);
    return graph;
  }

  private constructor(build: Build, code: Bytecode) {
    this.#own = build.contract.name;
    const libraries = build.contracts.filter(({ kind }) => kind === "library");
    this.#libraries = new Set([undefined, ...libraries.map(({ name }) => name)]);
    const starts = new Map<number, Set<number>>();
    for (const { file, start } of decodeSourceMap(code).values()) {
      starts.set(file, (starts.get(file) ?? new Set<number>()).add(start));
    }
    for (const [index, file] of Object.entries(build.sources ?? {})) {
      // A build has other contracts' sources too. The bases are those that the code comes from.
      const mapped = [...(starts.get(Number(index)) ?? [])].map((start) =>
        findFunctionAt(file, start),
      );
      const bases = new Set([this.#own, ...mapped.map((scope) => scope?.contract)]);
      for (const scope of file.index.definitions.filter(isFunction)) {
        if (!bases.has(scope.contract) && !this.#libraries.has(scope.contract)) continue;
        this.#files.set(scope, file);
        this.#byName.set(scope.name, [...(this.#byName.get(scope.name) ?? []), scope]);
      }
    }
  }

  getFile(scope: Definition): SourceFile {
    return this.#files.get(scope) as SourceFile;
  }

  /** The functions that a call from outside may start in, the contract's own before its bases'. */
  entries(name: string, arity?: number): Definition[] {
    const named = (this.#byName.get(name) ?? []).filter((scope) => {
      return (arity ?? scope.arity) === scope.arity;
    });
    const own = named.filter(({ contract }) => contract === this.#own);
    return own.length > 0 ? own : named.filter(({ contract }) => !this.#libraries.has(contract));
  }

  /** Where one function calls another. */
  sites(caller: Definition, callee: Definition): CallSite[] {
    return (caller.calls ?? []).filter((call) => this.#means(call, callee));
  }

  callees(caller: Definition): Definition[] {
    let callees = this.#callees.get(caller);
    if (!callees) {
      const meant = (caller.calls ?? []).flatMap((call) => {
        return (this.#byName.get(call.name) ?? []).filter((it) => this.#means(call, it));
      });
      callees = [...new Set(meant)];
      this.#callees.set(caller, callees);
    }
    return callees;
  }

  /** These functions and all that they may call, however indirectly. */
  reach(roots: Definition[]): Set<Definition> {
    const reached = new Set(roots);
    for (const scope of reached) for (const callee of this.callees(scope)) reached.add(callee);
    return reached;
  }

  /** Functions outside any contract, which an operator can call without naming them. */
  freeFunctions(): Definition[] {
    return [...this.#files.keys()].filter(({ contract }) => contract === undefined);
  }

  #means({ name, qualifier, arity }: CallSite, callee: Definition): boolean {
    if (name !== callee.name) return false;
    const fits = (extra: number): boolean => arity + extra === callee.arity;
    if (qualifier === undefined || qualifier === "super") return fits(0);
    // `using … for` passes the value before the dot. Any other call with a dot is an external one.
    if (this.#libraries.has(callee.contract)) return fits(0) || fits(1);
    return qualifier === callee.contract && fits(0);
  }
}
