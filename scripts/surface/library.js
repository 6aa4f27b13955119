// The package's exports and their types, from the declarations that users get.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import ts from "@typescript/typescript6";

const inRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const DIST = inRoot("dist").replaceAll("\\", "/");

export function librarySections() {
  const { exports } = JSON.parse(readFileSync(inRoot("package.json"), "utf8"));
  const entries = Object.entries(exports).filter(([, { types }]) => types);
  const files = entries.map(([, { types }]) => inRoot(types));
  const options = { strict: true, module: ts.ModuleKind.NodeNext, target: ts.ScriptTarget.ES2023 };
  const program = ts.createProgram(files, options);
  if (program.getSourceFiles().some(({ fileName }) => fileName.includes("/solidity-ast/")))
    throw new Error("An exported type leads to solidity-ast, which users do not get.");
  const checker = program.getTypeChecker();
  const described = new Map();

  return entries.flatMap(([subpath], index) => {
    const module = checker.getSymbolAtLocation(program.getSourceFile(files[index]));
    const symbols = checker.getExportsOfModule(module).sort((a, b) => (a.name < b.name ? -1 : 1));
    const from = `cupel${subpath.slice(1)}`;
    const sections = symbols.flatMap((exported) => {
      const isAlias = exported.flags & ts.SymbolFlags.Alias;
      const symbol = isAlias ? checker.getAliasedSymbol(exported) : exported;
      if (described.has(symbol)) return [];
      described.set(symbol, exported.name);
      return [[`export ${exported.name}`, symbol]];
    });
    const names = [`module ${from}`, symbols.map(({ name }) => `exports ${name}`)];
    return [names, ...sections.map(([title, it]) => [title, getFacts(it, checker, described)])];
  });
}

function getFacts(symbol, checker, exported) {
  const facts = new Map();
  const note = (key, text) => facts.set(key, (facts.get(key) ?? new Set()).add(text));
  const isOurs = (it) => it?.declarations?.[0]?.getSourceFile().fileName.startsWith(DIST);
  const spell = (type) => checker.typeToString(type, undefined, ts.TypeFormatFlags.NoTruncation);

  function walkCall(verb, path, signature, open) {
    const [inner, dot] = [verb === "gives" ? "takes" : "gives", path && "."];
    for (const [index, parameter] of signature.parameters.entries()) {
      walk(inner, `${path}${dot}(${index + 1})`, checker.getTypeOfSymbol(parameter), open);
    }
    walk(verb, `${path}${dot}result`, checker.getAwaitedType(signature.getReturnType()), open);
  }

  function walk(verb, path, whole, open) {
    const key = `${verb} ${path || "itself"}`;
    const types = whole?.isUnion() ? whole.types : [whole ?? checker.getUnknownType()];
    const isBoolean = types.filter(({ flags }) => flags & ts.TypeFlags.BooleanLike).length > 1;
    for (const type of types) {
      const alias = [whole?.aliasSymbol, type.aliasSymbol].find((it) => exported.has(it));
      const [signature] = type.getCallSignatures();
      const inner = [...open, type];
      if (type.flags & ts.TypeFlags.Undefined) note(key, "absent");
      else if (isBoolean && type.flags & ts.TypeFlags.BooleanLike) note(key, "boolean");
      else if (alias && open.length > 0) note(key, alias.name);
      else if (open.includes(type) || open.length > 8) note(key, "as above");
      else if (checker.isArrayType(type)) {
        note(key, "array");
        walk(verb, `${path}[]`, checker.getTypeArguments(type)[0], inner);
      } else if (signature) {
        note(key, "function");
        walkCall(verb, path, signature, inner);
      } else if (isShape(type)) {
        note(key, "object");
        const dot = path && ".";
        for (const field of type.getProperties().filter(isOurs)) {
          walk(verb, `${path}${dot}${field.name}`, checker.getTypeOfSymbol(field), inner);
        }
        const value = type.getStringIndexType();
        if (value) walk(verb, `${path}${dot}*`, value, inner);
      } else note(key, spell(type).replaceAll(" | ", "|"));
    }
  }

  function isShape(type) {
    const isObject = type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection);
    return isObject && (type.getProperties().some(isOurs) || type.getStringIndexType());
  }

  if (symbol.flags & ts.SymbolFlags.Function) {
    const type = checker.getTypeOfSymbol(symbol);
    walkCall("gives", "", type.getCallSignatures()[0], [type]);
  } else {
    const verb = /(Options|Layout)$/.test(symbol.name) ? "takes" : "gives";
    walk(verb, "", checker.getDeclaredTypeOfSymbol(symbol), []);
  }
  return [...facts].map(([key, texts]) => `${key}: ${[...texts].sort().join(" | ")}`);
}
