// `solc --standard-json`, by npm's compiler, for forge.
import { text } from "node:stream/consumers";
import solc from "solc";

process.stdout.write(solc.compile(await text(process.stdin)));
