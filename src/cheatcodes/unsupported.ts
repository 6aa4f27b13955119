// Cheatcodes that end the run. A revert would not do: Solidity could catch it and go on.
import type { AbiFunction } from "viem";
import { toSignature } from "../abi/functions.js";
import { type Hex, keccakText } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";

/** The rest of Foundry's `Vm`, so that each is refused by name. */
export const UNSUPPORTED = `
_expectCheatcodeRevert() _expectCheatcodeRevert(bytes) _expectCheatcodeRevert(bytes4)
accessList((address,bytes32[])[]) assumeNoRevert((address,bool,bytes))
assumeNoRevert((address,bool,bytes)[]) attachBlob(bytes)
attachDelegation((uint8,bytes32,bytes32,uint64,address))
attachDelegation((uint8,bytes32,bytes32,uint64,address),bool) blobBaseFee(uint256)
blobhashes(bytes32[]) bound(int256,int256,int256) bound(uint256,uint256,uint256) breakpoint(string)
breakpoint(string,bool) broadcast() broadcast(address) broadcast(uint256)
broadcastRawTransaction(bytes) cloneAccount(address,address) closeFile(string) cool(address)
coolSlot(address,bytes32) copyFile(string,string) copyStorage(address,address)
createDir(string,bool) createEd25519Key(bytes32) createFork(string,bytes32)
createSelectFork(string,bytes32) currentFilePath() deriveKey(string,string,uint32)
deriveKey(string,string,uint32,string) deriveKey(string,uint32) deriveKey(string,uint32,string)
dumpState(string) eip712HashStruct(string,bytes) eip712HashStruct(string,string,bytes)
eip712HashType(string) eip712HashType(string,string) eip712HashTypedData(string) ensNamehash(string)
eth_getLogs(uint256,uint256,address,bytes32[]) executeTransaction(bytes) exists(string)
expectCreate(bytes,address) expectCreate2(bytes,address) expectSafeMemory(uint64,uint64)
expectSafeMemoryCall(uint64,uint64) ffi(string[]) foundryVersionAtLeast(string)
foundryVersionCmp(string) fromRlp(bytes) fsMetadata(string) getArtifactPathByCode(bytes)
getArtifactPathByDeployedCode(bytes) getBlobBaseFee() getBlobhashes()
getBroadcast(string,uint64,uint8)
getBroadcasts(string,uint64) getBroadcasts(string,uint64,uint8) getChain(string) getChain(uint256)
getDeployment(string) getDeployment(string,uint64) getDeployments(string,uint64) getEvmVersion()
getFoundryVersion() getMappingKeyAndParentOf(address,bytes32) getMappingLength(address,bytes32)
getMappingSlotAt(address,bytes32,uint256) getRawBlockHeader(uint256) getRecordedLogsJson()
getScriptWallets() getStateDiff() getStateDiffJson() getStorageAccesses()
getStorageSlots(address,string) getWallets() interceptInitcode() isContext(uint8) isDir(string)
isFile(string) isPersistent(address) keyExists(string,string) keyExistsJson(string,string)
keyExistsToml(string,string) lastCallGas() loadAllocs(string) mockFunction(address,address,bytes)
noAccessList() parseJson(string) parseJson(string,string) parseJsonAddress(string,string)
parseJsonAddressArray(string,string) parseJsonBool(string,string) parseJsonBoolArray(string,string)
parseJsonBytes(string,string) parseJsonBytes32(string,string) parseJsonBytes32Array(string,string)
parseJsonBytesArray(string,string) parseJsonInt(string,string) parseJsonIntArray(string,string)
parseJsonKeys(string,string) parseJsonString(string,string) parseJsonStringArray(string,string)
parseJsonType(string,string) parseJsonType(string,string,string)
parseJsonTypeArray(string,string,string) parseJsonUint(string,string)
parseJsonUintArray(string,string) parseToml(string) parseToml(string,string)
parseTomlAddress(string,string) parseTomlAddressArray(string,string) parseTomlBool(string,string)
parseTomlBoolArray(string,string) parseTomlBytes(string,string) parseTomlBytes32(string,string)
parseTomlBytes32Array(string,string) parseTomlBytesArray(string,string) parseTomlInt(string,string)
parseTomlIntArray(string,string) parseTomlKeys(string,string) parseTomlString(string,string)
parseTomlStringArray(string,string) parseTomlType(string,string) parseTomlType(string,string,string)
parseTomlTypeArray(string,string,string) parseTomlUint(string,string)
parseTomlUintArray(string,string) pauseGasMetering() pauseTracing() projectRoot() prompt(string)
promptAddress(string) promptSecret(string) promptSecretUint(string) promptUint(string)
publicKeyEd25519(bytes32) publicKeyP256(uint256) randomAddress() randomBool() randomBytes(uint256)
randomBytes4() randomBytes8() randomInt() randomInt(uint256) randomUint() randomUint(uint256)
randomUint(uint256,uint256) readDir(string) readDir(string,uint64) readDir(string,uint64,bool)
readFile(string) readFileBinary(string) readLine(string) readLink(string) rememberKey(uint256)
rememberKeys(string,string,string,uint32) rememberKeys(string,string,uint32) removeDir(string,bool)
removeFile(string) resetGasMetering() resolveEnv(string) resumeGasMetering() resumeTracing()
revokePersistent(address) revokePersistent(address[]) rollFork(bytes32) rollFork(uint256)
rollFork(uint256,bytes32) rollFork(uint256,uint256) rpc(string,string) rpc(string,string,string)
rpcUrlStructs() rpcUrls() serializeAddress(string,string,address)
serializeAddress(string,string,address[]) serializeBool(string,string,bool)
serializeBool(string,string,bool[]) serializeBytes(string,string,bytes)
serializeBytes(string,string,bytes[]) serializeBytes32(string,string,bytes32)
serializeBytes32(string,string,bytes32[]) serializeInt(string,string,int256)
serializeInt(string,string,int256[]) serializeJson(string,string) serializeJsonType(string,bytes)
serializeJsonType(string,string,string,bytes) serializeString(string,string,string)
serializeString(string,string,string[]) serializeUint(string,string,uint256)
serializeUint(string,string,uint256[]) serializeUintToHex(string,string,uint256)
setArbitraryStorage(address) setArbitraryStorage(address,bool) setBlockhash(uint256,bytes32)
setEvmVersion(string) setSeed(uint256) shuffle(uint256[]) sign(address,bytes32) sign(bytes32)
signAndAttachDelegation(address,uint256) signAndAttachDelegation(address,uint256,bool)
signAndAttachDelegation(address,uint256,uint64) signCompact(address,bytes32) signCompact(bytes32)
signDelegation(address,uint256) signDelegation(address,uint256,bool)
signDelegation(address,uint256,uint64) signEd25519(bytes,bytes,bytes32) signP256(uint256,bytes32)
signWithNonceUnsafe(uint256,bytes32,uint256) sleep(uint256) sort(uint256[]) startBroadcast()
startBroadcast(address) startBroadcast(uint256) startDebugTraceRecording() startMappingRecording()
startStateDiffRecording() stopAndReturnDebugTraceRecording() stopAndReturnStateDiff()
stopBroadcast() stopExpectSafeMemory() stopMappingRecording() toRlp(bytes[]) transact(bytes32)
transact(uint256,bytes32) tryFfi(string[]) unixTime() verifyEd25519(bytes,bytes,bytes,bytes32)
warmSlot(address,bytes32) writeFile(string,string) writeFileBinary(string,bytes)
writeJson(string,string) writeJson(string,string,string) writeLine(string,string)
writeToml(string,string) writeToml(string,string,string)
`
  .trim()
  .split(/\s+/);

const REACHES_OUT = /^(ffi|tryFfi|prompt|write|fsMetadata|exists|readL|.*(File|Dir)(Binary)?\()/;

export function unsupported(selector: Hex): CupelError {
  const signature = UNSUPPORTED.find((candidate) => keccakText(candidate).startsWith(selector));
  const name = signature ? `vm.${signature}` : `with the selector ${selector}`;
  const why = REACHES_OUT.test(signature ?? "")
    ? ": a contract may not run programs or use files"
    : "";
  const message = `The cheatcode ${name} is not supported${why}. Do without it, or run this with forge.`;
  return new CupelError("UNSUPPORTED", message, { cheatcode: signature ?? selector });
}

export function malformedCheatcode(item: AbiFunction): CupelError {
  const message = `The arguments of vm.${toSignature(item)} are malformed, or longer than 1 MB. Check the call.`;
  return new CupelError("INVALID_ARGUMENT", message);
}
