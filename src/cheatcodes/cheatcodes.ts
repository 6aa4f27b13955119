import type { AbiValue } from "../abi/abi-type.js";
import { decodeValues } from "../abi/decode.js";
import { encodeValues } from "../abi/encode.js";
import { FIELDS } from "../evm/controls.js";
import { Flow, Kind } from "../evm/enums.js";
import type { Evm } from "../evm/evm.js";
import type { Interceptor } from "../evm/interceptor.js";
import type { Address } from "../primitives/bytes.js";
import { bytesToHex, hexToBuffer } from "../primitives/bytes.js";
import { type CatalogEntry, catalog } from "./catalog.js";
import { CheatcodeRevert, DISCARD, RevertKind } from "./cheatcode-revert.js";
import { CONSOLE, FAILED_SLOT, VM } from "./foundry.js";
import type { RandomSource } from "./random/source.js";
import { type CheatState, NONE } from "./state.js";
import { malformedCheatcode, unsupported } from "./unsupported.js";
import { checkCalls, countCall } from "./vm/expected-calls.js";
import { checkEmits, noteLog } from "./vm/expected-emits.js";
import { judgeRevert, noteCall } from "./vm/expected-reverts.js";
import { answerMock, mockFor } from "./vm/mocks.js";
import { applyPrank, endPrankedCall } from "./vm/pranks.js";
import { type CheatOptions, FrameCode, Vm } from "./vm.js";

/** hevm does not charge even this for the call of a cheatcode. */
const WARM_CALL_GAS = 100n;
const NOTHING = new Uint8Array();

/**
 * Foundry's, hevm's and Medusa's cheatcodes on an engine. What they set follows the engine's checkpoints,
 * and a transaction that fails or is abandoned leaves none of it behind.
 */
export class Cheatcodes implements Interceptor<CheatState> {
  readonly #vm: Vm;
  readonly #ownAccount: number;
  readonly #console: number;
  /** The reverts of this transaction that would mean something as its own. */
  #raised: CheatcodeRevert[] = [];

  /** To be made before the engine's first checkpoint, and again after a reset. */
  constructor(evm: Evm, options: CheatOptions) {
    this.#vm = new Vm(evm, options);
    evm.setAccount(VM, { code: Uint8Array.of(0) });
    // On a fork, its slots are ours and are not to be fetched.
    evm.clearStorage(VM);
    evm.setInterceptor(VM, this, { isWarm: options.dialect !== "foundry" });
    this.#ownAccount = evm.world.find(VM);
    this.#console = evm.world.find(CONSOLE);
    this.#vm.state = { ...this.#vm.state, gasPrice: options.gasPrice };
    this.#vm.subscribe();
  }

  /** Whether `vm.assume` ended the last transaction or evaluation, which then says nothing. */
  discarded(): boolean {
    return this.#vm.controls.remark() === RevertKind.Discarded;
  }

  /**
   * Whether the last transaction or evaluation reverted for a `vm.assert…` or a `vm.expect…`, or
   * succeeded and set ds-test's `failed` slot.
   */
  assertionFailed(): boolean {
    return this.#vm.controls.remark() === RevertKind.AssertionFailed;
  }

  skipped(): boolean {
    return this.#vm.controls.remark() === RevertKind.Skipped;
  }

  get random(): RandomSource {
    return this.#vm.random;
  }

  /** As the harness wrote them: they are not sanitized. */
  labels(): ReadonlyMap<Address, string> {
    return this.#vm.state.labels;
  }

  save(): CheatState {
    return this.#vm.state;
  }

  restore(state: CheatState): void {
    if (state === this.#vm.state) return;
    this.#vm.state = state;
    this.#vm.subscribe();
  }

  enter(frame: number): boolean {
    if (this.#isCheat(frame)) return false;
    const vm = this.#vm;
    const { state, controls } = vm;
    if (state.gasPrice !== undefined && controls.depth(frame) === 0) {
      vm.change();
      controls.copy(FIELDS.gasPrice, controls.place(state.gasPrice));
    }
    if (state.expectedRevert) noteCall(vm, state.expectedRevert, frame);
    if (state.expectedCalls !== NONE) countCall(vm, frame);
    if (state.pranks !== NONE) applyPrank(vm, frame);
    return state.mocks !== NONE && mockFor(vm, frame) !== undefined;
  }

  call(frame: number): Flow {
    const vm = this.#vm;
    const mock = vm.controls.callee(frame) === this.#ownAccount ? undefined : mockFor(vm, frame);
    const status = mock ? answerMock(vm, mock) : this.#cheat(frame);
    vm.subscribe();
    return status;
  }

  exit(frame: number, status: Flow): Flow {
    if (this.#isCheat(frame)) return status;
    const outcome = this.#judge(frame, status);
    const told = outcome instanceof CheatcodeRevert ? this.#raise(outcome) : outcome;
    this.#vm.subscribe();
    return told;
  }

  log(record: number): Flow {
    const vm = this.#vm;
    const log = vm.controls.log(record);
    const earlier = vm.state.logs;
    if (earlier !== undefined) vm.change().logs = { log, earlier };
    const reversion = noteLog(vm, log);
    return reversion ? this.#raise(reversion) : Flow.Success;
  }

  slot(account: number, slot: number, writes: boolean): void {
    this.#vm.accesses?.push(account, slot, writes ? 1 : 0);
  }

  end(status: Flow, kept: boolean): void {
    const vm = this.#vm;
    vm.controls.setRemark(this.#remarkOn(status));
    if (this.#raised.length > 0) this.#raised = [];
    if (vm.state.gasPrice !== undefined) vm.controls.copy(FIELDS.gasPrice, vm.controls.place(0n));
    if (vm.options.dialect !== "foundry") vm.change().pranks = NONE;
    vm.close(kept && status === Flow.Success);
    this.#vm.subscribe();
  }

  #remarkOn(status: Flow): RevertKind {
    const vm = this.#vm;
    if (status === Flow.Success) {
      const failed = vm.wroteFailed && vm.evm.storage(VM, FAILED_SLOT) !== 0n;
      return failed ? RevertKind.AssertionFailed : RevertKind.None;
    }
    if (status !== Flow.Revert || this.#raised.length === 0) return RevertKind.None;
    const output = vm.controls.output();
    const cause = this.#raised.findLast(({ data }) => Buffer.compare(data, output) === 0);
    return cause?.remark ?? RevertKind.None;
  }

  #isCheat(frame: number): boolean {
    const callee = this.#vm.controls.callee(frame);
    return callee === this.#ownAccount || callee === this.#console;
  }

  #cheat(frame: number): Flow {
    const vm = this.#vm;
    const { controls } = vm;
    const size = controls.inputSize(frame);
    const entry = size >= 4 ? catalog(vm.options.dialect).get(controls.selector(frame)) : undefined;
    if (!entry) throw unsupported(bytesToHex(controls.input(frame, 4)));
    vm.frame = frame;
    if (vm.options.dialect !== "foundry") controls.refundCaller(frame, WARM_CALL_GAS);
    const isWhole = size >= 4 + 32 * entry.item.inputs.length;
    const quickly =
      isWhole && entry.shortcut?.(vm, controls.argument(frame, 0), controls.argument(frame, 1));
    const result = quickly === true ? NOTHING : quickly || this.#run(entry, frame);
    if (result instanceof CheatcodeRevert) return this.#raise(result);
    if (result instanceof FrameCode) return this.#continue(frame, result);
    controls.setOutput(result);
    return Flow.Success;
  }

  /** From here on it is a call like any other, which uses up a prank or meets an expected revert. */
  #continue(frame: number, { code, data }: FrameCode): Flow {
    const vm = this.#vm;
    if (vm.state.expectedRevert) noteCall(vm, vm.state.expectedRevert, frame);
    if (vm.state.pranks !== NONE) applyPrank(vm, frame);
    vm.controls.runAsCaller(frame, vm.evm.world.intern(code));
    vm.controls.setOutput(data);
    return Flow.Next;
  }

  #run({ item, run }: CatalogEntry, frame: number): Uint8Array | CheatcodeRevert | FrameCode {
    const vm = this.#vm;
    const { inputs, outputs } = item;
    const args =
      inputs.length > 0
        ? decodeValues(inputs, bytesToHex(vm.controls.input(frame).subarray(4)))?.values
        : NONE;
    if (!args) throw malformedCheatcode(item);
    const result = run(vm, ...(args as never[]));
    if (result instanceof CheatcodeRevert || result instanceof FrameCode) return result;
    if (outputs.length === 0) return NOTHING;
    return hexToBuffer(
      encodeValues(outputs, (outputs.length > 1 ? result : [result]) as AbiValue[]),
    );
  }

  #raise(reversion: CheatcodeRevert): Flow {
    this.#vm.change();
    if (reversion.remark !== RevertKind.None) this.#raised.push(reversion);
    this.#vm.controls.setOutput(reversion.data);
    return Flow.Revert;
  }

  /** In Foundry's order, which decides what a test that combines expectations does. */
  #judge(frame: number, status: Flow): Flow | CheatcodeRevert {
    const vm = this.#vm;
    const { state, controls } = vm;
    const depth = controls.depth(frame);
    const creates = controls.kind(frame) >= Kind.Create;
    if (state.pranks !== NONE) endPrankedCall(vm, frame, status);
    if (!creates && depth <= (state.assumedNoRevert ?? -1)) {
      vm.change().assumedNoRevert = undefined;
      if (status !== Flow.Success) return DISCARD;
    }
    const judged = state.expectedRevert && judgeRevert(vm, frame, status);
    if (judged !== undefined || creates) return judged ?? status;
    if (vm.options.measuresGas) {
      vm.lastCallGas = depth > 0 ? controls.gasGiven(frame) - controls.gasLeft(frame) : undefined;
    }
    if (status !== Flow.Success) return status;
    return checkEmits(vm, frame) ?? (depth === 0 ? checkCalls(vm) : undefined) ?? status;
  }
}
