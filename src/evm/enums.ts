// Numbers that the core and its host agree on. This file is compiled into both.

/** In the order of `HARDFORKS`. */
export enum ForkLevel {
  Berlin,
  London,
  Paris,
  Shanghai,
  Cancun,
  Prague,
  Osaka,
}

/** In the order of `CALL_KINDS`. */
export enum Kind {
  Call,
  CallCode,
  DelegateCall,
  StaticCall,
  Create,
  Create2,
}

/** How a frame ends, in the order of `STATUSES`; then the ways in which it goes on. */
export enum Flow {
  Success,
  Revert,
  OutOfGas,
  InvalidOpcode,
  UndefinedOpcode,
  InvalidJump,
  StackUnderflow,
  StackOverflow,
  StaticWrite,
  ReturnDataBounds,
  TooDeep,
  InsufficientBalance,
  NonceOverflow,
  Collision,
  CodeTooLarge,
  CodePrefix,
  PrecompileFailed,
  /** Go on at the frame's `pc`, in either tier. */
  Next,
  /** Go on at the frame's `pc`, in the interpreter. */
  Interpret,
  /** A child frame is ready to start. */
  Called,
}

/** The areas of memory that can run out. */
export enum Area {
  FrameMemory,
  Memory,
  Journal,
  History,
  Logs,
  Transient,
  State,
  UnmeteredGas,
}

/** The bits that say which of a tracer's hooks are set. */
export enum Hook {
  Frames = 1,
  Steps = 2,
  Effects = 4,
  Operands = 8,
}

/** The bits that say what an `Interceptor` is asked about. `Steps` and `Unmetered` stop the JIT. */
export enum Intercept {
  Frames = 1,
  Logs = 2,
  Slots = 4,
  /** The end of the transaction. */
  End = 8,
  Steps = 16,
  /** No event: each instruction starts with the gas that the one before it had. */
  Unmetered = 32,
  /** Only the frames down to a depth, and none that the interceptor answers. */
  ShallowFrames = 64,
}

export enum SlotAccess {
  Read,
  ColdRead,
  Write,
}

/** Who answers a call to an account, if not its code. */
export enum HostKind {
  None,
  Precompile,
  Interceptor,
  /** One whose account is never cold, as a precompile's is not. */
  WarmInterceptor,
}

/** The bits of a probe's outcomes: how the transactions that passed it have ended. */
export enum CallOutcome {
  Success = 1,
  Revert = 2,
  OutOfGas = 4,
  Error = 8,
}

/** Of PUSH, DUP and SWAP, only the members that code refers to are named. */
export enum Op {
  STOP = 0x00,
  ADD = 0x01,
  MUL = 0x02,
  SUB = 0x03,
  DIV = 0x04,
  SDIV = 0x05,
  MOD = 0x06,
  SMOD = 0x07,
  ADDMOD = 0x08,
  MULMOD = 0x09,
  EXP = 0x0a,
  SIGNEXTEND = 0x0b,
  LT = 0x10,
  GT = 0x11,
  SLT = 0x12,
  SGT = 0x13,
  EQ = 0x14,
  ISZERO = 0x15,
  AND = 0x16,
  OR = 0x17,
  XOR = 0x18,
  NOT = 0x19,
  BYTE = 0x1a,
  SHL = 0x1b,
  SHR = 0x1c,
  SAR = 0x1d,
  CLZ = 0x1e,
  KECCAK256 = 0x20,
  ADDRESS = 0x30,
  BALANCE = 0x31,
  ORIGIN = 0x32,
  CALLER = 0x33,
  CALLVALUE = 0x34,
  CALLDATALOAD = 0x35,
  CALLDATASIZE = 0x36,
  CALLDATACOPY = 0x37,
  CODESIZE = 0x38,
  CODECOPY = 0x39,
  GASPRICE = 0x3a,
  EXTCODESIZE = 0x3b,
  EXTCODECOPY = 0x3c,
  RETURNDATASIZE = 0x3d,
  RETURNDATACOPY = 0x3e,
  EXTCODEHASH = 0x3f,
  BLOCKHASH = 0x40,
  COINBASE = 0x41,
  TIMESTAMP = 0x42,
  NUMBER = 0x43,
  PREVRANDAO = 0x44,
  GASLIMIT = 0x45,
  CHAINID = 0x46,
  SELFBALANCE = 0x47,
  BASEFEE = 0x48,
  BLOBHASH = 0x49,
  BLOBBASEFEE = 0x4a,
  POP = 0x50,
  MLOAD = 0x51,
  MSTORE = 0x52,
  MSTORE8 = 0x53,
  SLOAD = 0x54,
  SSTORE = 0x55,
  JUMP = 0x56,
  JUMPI = 0x57,
  PC = 0x58,
  MSIZE = 0x59,
  GAS = 0x5a,
  JUMPDEST = 0x5b,
  TLOAD = 0x5c,
  TSTORE = 0x5d,
  MCOPY = 0x5e,
  PUSH0 = 0x5f,
  PUSH1 = 0x60,
  PUSH2 = 0x61,
  PUSH20 = 0x73,
  PUSH32 = 0x7f,
  DUP1 = 0x80,
  DUP16 = 0x8f,
  SWAP1 = 0x90,
  SWAP16 = 0x9f,
  LOG0 = 0xa0,
  LOG1 = 0xa1,
  LOG2 = 0xa2,
  LOG3 = 0xa3,
  LOG4 = 0xa4,
  CREATE = 0xf0,
  CALL = 0xf1,
  CALLCODE = 0xf2,
  RETURN = 0xf3,
  DELEGATECALL = 0xf4,
  CREATE2 = 0xf5,
  STATICCALL = 0xfa,
  REVERT = 0xfd,
  INVALID = 0xfe,
  SELFDESTRUCT = 0xff,
}

/** The kinds of ABI type. Those up to `FixedBytes` fit one word. */
export enum TypeKind {
  Unsigned,
  Signed,
  Address,
  Bool,
  FixedBytes,
  Bytes,
  String,
  Array,
  Tuple,
}

/** What a function that is evaluated after each call has to do. */
export enum Goal {
  ReturnTrue,
  Revert,
  Succeed,
  /** Its result is the host's to judge. */
  Measure,
}

/** Why the core has stopped running the fuzzer's calls. */
export enum Pause {
  /** It has done what it was asked. */
  Done,
  /** The last call may have broken a test. The properties have not been evaluated yet. */
  Call,
  /** A property may be broken, or something new was covered. */
  Discovery,
  /** The next call is drafted, and the host has to complete it. */
  Draft,
}
