/**
 * Where a built file (a worker's entry, the engine's core) is, given its path under `dist/`.
 * The answer is the same whether this module runs from `src/`, as in tests, or from `dist/`.
 */
export function shipped(path: string): URL {
  return new URL(`../../dist/${path}`, import.meta.url);
}
