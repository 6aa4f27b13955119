/** A place in the stream of a seed. `position` counts its 32-bit words. */
export type GeneratorState = { seed: bigint; position: number };

/** `values` are those that were drawn for it, by slot. */
export type ArbitraryAccount = { overwrites: boolean; values: ReadonlyMap<bigint, bigint> };

/** The part of `CheatState` that the cheatcodes of this folder keep. */
export type RandomState = {
  /** Undefined until something is drawn, or a seed is set. */
  generator: GeneratorState | undefined;
  /** By account, those that `setArbitraryStorage` was given. */
  arbitrary: ReadonlyMap<number, ArbitraryAccount>;
  /** By account, the one with arbitrary storage that `copyStorage` made it a copy of. */
  arbitraryCopies: ReadonlyMap<number, number>;
};

export const FIRST_RANDOM_STATE: RandomState = {
  generator: undefined,
  arbitrary: new Map(),
  arbitraryCopies: new Map(),
};
