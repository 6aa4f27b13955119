/// <reference types="node" preserve="true" />
// The `cupel/verify` entry: assay's API under assay's names.

export { validateEVM } from "../actions/verify/validate-evm.js";
export {
  defineCreationBytecodeLayout,
  defineDeployedBytecodeLayout,
  defineStorageLayout,
  type StorageAssertion,
  type ValidateEVMOptions,
} from "../verify/assay/spec.js";
export type { ArtifactLayout as StorageLayout } from "../verify/assay/typed-layout.js";
export type { Verdict } from "../verify/verdict.js";
