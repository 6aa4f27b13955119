/** The part of `CheatState` that the cheatcodes of this folder keep. */
export type DataState = Record<never, never>;

export const FIRST_DATA_STATE: DataState = {};
