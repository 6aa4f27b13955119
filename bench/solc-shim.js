// `solc --standard-json`, by one of npm's compilers, for forge. Usage: node solc-shim.js SOLJSON
import { createRequire } from "node:module";
import { text } from "node:stream/consumers";
import { compileOnHeap } from "../dist/project/compiler/soljson.js";

const soljson = createRequire(import.meta.url)(process.argv[2]);
process.stdout.write(compileOnHeap(soljson, await text(process.stdin)));
