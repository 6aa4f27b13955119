import { resolve } from "node:path";
import { CupelError } from "../../primitives/errors.js";
import { asFields } from "../../primitives/json.js";
import { realPath } from "../../project/sources/paths.js";

export type Access = "read" | "write";

export type Permission = { path: string; grants: Access[] };

/** What `fs_permissions` grants, and where forge keeps its own files. Every path is absolute. */
export type FileAccess = {
  root: string;
  permissions: Permission[];
  out: string;
  broadcast: string;
  /** The file that `forge bind-json` writes. */
  bindings: string;
};

const GRANTS = new Map<string, Access[]>([
  ["read", ["read"]],
  ["write", ["write"]],
  ["read-write", ["read", "write"]],
  ["readwrite", ["read", "write"]],
  ["true", ["read", "write"]],
  ["none", []],
  ["false", []],
]);

function invalidPermissions(): CupelError {
  const message =
    'Foundry\'s fs_permissions must be a list such as [{ access = "read", path = "./data" }], where access is read, write, read-write or none.';
  return new CupelError("INVALID_CONFIG", message);
}

function parsePermission(root: string, entry: unknown): Permission {
  const { access, path } = asFields(entry);
  const grants = typeof access === "object" ? undefined : GRANTS.get(`${access}`);
  if (!grants || typeof path !== "string") throw invalidPermissions();
  return { path: resolve(root, path), grants };
}

/** For a worker of another machine, whose disk no coordinator may have read. */
export const NO_FILES: FileAccess = {
  root: "",
  permissions: [],
  out: "",
  broadcast: "",
  bindings: "",
};

/** `permissions` is the value of `fs_permissions`, and `getSetting` gives that of another key. */
export function parseFileAccess(
  folder: string,
  permissions: unknown,
  getSetting: (key: string) => unknown = () => undefined,
): FileAccess {
  const root = realPath(folder) ?? folder;
  const getPath = (key: string, usual: string): string => {
    const value = getSetting(key);
    return resolve(root, typeof value === "string" ? value : usual);
  };
  const out = getPath("out", "out");
  const listed = permissions ?? [{ access: "read", path: out }];
  if (!Array.isArray(listed)) throw invalidPermissions();
  return {
    root,
    permissions: listed.map((entry) => parsePermission(root, entry)),
    out,
    broadcast: getPath("broadcast", "broadcast"),
    bindings: getPath("bind_json.out", "utils/JsonBindings.sol"),
  };
}
