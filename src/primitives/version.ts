import { createRequire } from "node:module";

const manifest = createRequire(import.meta.url)("../../package.json");

export const VERSION: string = manifest.version;

/** The versions of Node that cupel runs on. */
export const NODE_RANGE: string = manifest.engines.node;
