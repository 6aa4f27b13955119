/** What `fs_permissions` grants, as plain data. */
export type FileAccess = { root: string };

/** `permissions` is the value of `fs_permissions`, unchecked. */
export function parseFileAccess(root: string, _permissions: unknown): FileAccess {
  return { root };
}
