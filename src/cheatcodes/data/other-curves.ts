// Signatures on P-256 and Ed25519.

import { bytesToHex, type Hex, hexToBuffer } from "../../primitives/bytes.js";
import { library } from "../../primitives/libraries.js";
import { checkKey } from "../vm/keys.js";
import { signAsForge } from "./ecdsa.js";
import { reverting } from "./forge-error.js";

const p256 = () => library("@noble/curves/nist.js").p256;
const ed25519 = () => library("@noble/curves/ed25519.js").ed25519;

function checkP256Key(key: bigint): void {
  checkKey(key, "NistP256", p256().Point.Fn.ORDER);
}

function getEd25519PublicKey(key: Hex): Hex {
  return bytesToHex(ed25519().getPublicKey(hexToBuffer(key)));
}

function withNamespace(namespace: Hex, message: Hex): Buffer {
  return hexToBuffer(`${namespace}${message.slice(2)}`);
}

export const OTHER_CURVES = reverting({
  "publicKeyP256(uint256)(uint256,uint256)": (_vm, key: bigint) => {
    checkP256Key(key);
    const { x, y } = p256().Point.BASE.multiply(key).toAffine();
    return [x, y];
  },
  "signP256(uint256,bytes32)(bytes32,bytes32)": (_vm, key: bigint, digest: Hex) => {
    checkP256Key(key);
    return signAsForge("prime256v1", key, digest).slice(1);
  },
  "createEd25519Key(bytes32)(bytes32,bytes32)": (_vm, key: Hex) => [getEd25519PublicKey(key), key],
  "publicKeyEd25519(bytes32)(bytes32)": (_vm, key: Hex) => getEd25519PublicKey(key),
  "signEd25519(bytes,bytes,bytes32)(bytes)": (_vm, namespace: Hex, message: Hex, key: Hex) =>
    bytesToHex(ed25519().sign(withNamespace(namespace, message), hexToBuffer(key))),
  "verifyEd25519(bytes,bytes,bytes,bytes32)(bool)": (
    _vm,
    signature: Hex,
    namespace: Hex,
    message: Hex,
    key: Hex,
  ) => {
    const bytes = hexToBuffer(signature);
    const signed = withNamespace(namespace, message);
    return (
      bytes.length === 64 && ed25519().verify(bytes, signed, hexToBuffer(key), { zip215: true })
    );
  },
});
