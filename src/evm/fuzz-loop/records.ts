// What the hot loop and its host agree on, beside the layout of a call. The core compiles this too.

/** Spare bytes of the host's call, for the position in the sequence of the call that the core made last. */
export const CALL_POSITION = 20;

/** In place of a type's bits, an enum has this plus the number of its members. */
export const ENUM_BITS = 256;

/** How many roles of parameters are told apart. Role 0 is none. */
export const ROLES = 256;
