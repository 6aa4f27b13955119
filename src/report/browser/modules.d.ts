// Prism's main entry brings languages and a plugin that loads files. Its core has the same shape.
declare module "prismjs/components/prism-core.js" {
  import Prism = require("prismjs");
  export = Prism;
}
declare module "prismjs/components/prism-clike.js";
declare module "prismjs/components/prism-solidity.js";
