/** The part of `CheatState` that the cheatcodes of this folder keep. */
export type RandomState = Record<never, never>;

export const FIRST_RANDOM_STATE: RandomState = {};
