import type {
  ErrorDefinition,
  EventDefinition,
  FunctionDefinition,
  ParameterList,
  VariableDeclaration,
} from "solidity-ast";
import type { Abi, AbiFunction, AbiParameter } from "viem";
import type { Declarations } from "./declarations.js";
import { getTypeString, type MaybeNode } from "./nodes.js";

/** The ABI entry of an error or event, for where solc lists none. */
export function toAbiItem(
  definition: ErrorDefinition | EventDefinition,
  declarations: Declarations,
): Abi[number] {
  const { name } = definition;
  const { parameters } = definition.parameters;
  const inputs = parameters.map((parameter) => toAbiParameter(parameter, declarations));
  if (definition.nodeType === "ErrorDefinition") return { type: "error", name, inputs };
  return {
    type: "event",
    name,
    anonymous: definition.anonymous ?? false,
    inputs: inputs.map((input, i) => ({ ...input, indexed: parameters[i]?.indexed ?? false })),
  };
}

/** A library's function as calls to it are encoded: a pointer to storage is passed as its slot. */
export function toLibraryFunction(
  definition: FunctionDefinition,
  declarations: Declarations,
): AbiFunction {
  const encoded = ({ parameters }: ParameterList): AbiParameter[] =>
    parameters.map((variable) =>
      variable.storageLocation === "storage"
        ? { name: variable.name, type: "uint256" }
        : toAbiParameter(variable, declarations),
    );
  return {
    type: "function",
    name: definition.name,
    inputs: encoded(definition.parameters),
    outputs: encoded(definition.returnParameters),
    stateMutability: "nonpayable",
  };
}

export function toAbiParameter(
  variable: VariableDeclaration,
  declarations: Declarations,
): AbiParameter {
  const internalType = getTypeString(variable);
  return { name: variable.name, internalType, ...toType(variable.typeName, declarations) };
}

function toType(
  typeName: MaybeNode,
  declarations: Declarations,
): { type: string; components?: AbiParameter[] } {
  if (typeName?.nodeType === "FunctionTypeName") return { type: "function" };
  if (typeName?.nodeType === "ArrayTypeName") {
    const element = toType(typeName.baseType, declarations);
    const dimension = /\[\d*\](?=[^\]]*$)/.exec(getTypeString(typeName))?.[0] ?? "[]";
    return { ...element, type: element.type + dimension };
  }
  const definition = declarations.getNamedBy(typeName);
  switch (definition?.nodeType) {
    case "StructDefinition": {
      const components = definition.members.map((m) => toAbiParameter(m, declarations));
      return { type: "tuple", components };
    }
    case "EnumDefinition":
      return { type: "uint8" };
    case "ContractDefinition":
      return { type: "address" };
    case "UserDefinedValueTypeDefinition":
      return toType(definition.underlyingType, declarations);
    default:
      return { type: getTypeString(typeName).split(" ")[0] ?? "" };
  }
}

/** Each item once. Events that differ only in what is indexed are different items. */
export function distinctItems(items: Iterable<Abi[number]>): Abi {
  const shape = (parameter: AbiParameter): unknown => [
    parameter.type,
    "indexed" in parameter && parameter.indexed,
    "components" in parameter && parameter.components.map(shape),
  ];
  const distinct = new Map<string, Abi[number]>();
  for (const item of items) {
    if (!("name" in item)) continue;
    const outputs = item.type === "function" ? item.outputs : [];
    const key = JSON.stringify([item.type, item.name, item.inputs.map(shape), outputs.map(shape)]);
    if (!distinct.has(key)) distinct.set(key, item);
  }
  return [...distinct.values()];
}
