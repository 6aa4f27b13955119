// The official format's accounts, block and transaction, in the engine's types.
import { hashAuthorization, recoverSigner } from "../../dist/chain/transactions/signatures.js";

export function toBytes(hex) {
  return Buffer.from(hex.slice(2), "hex");
}

/** As `Evm.dump` gives them: by lower-case address, without slots that hold zero. */
export function getAccounts(allocation) {
  const entries = Object.entries(allocation).map(([address, account]) => {
    const slots = Object.entries(account.storage).map((pair) => pair.map(BigInt));
    const parsed = {
      balance: BigInt(account.balance),
      nonce: BigInt(account.nonce),
      code: toBytes(account.code),
      storage: new Map(slots.filter(([, value]) => value !== 0n)),
    };
    return [address.toLowerCase(), parsed];
  });
  return new Map(entries);
}

export function getBlock({ env, config }, fork) {
  const isMined = fork === "Berlin" || fork === "London";
  const schedule = config.blobSchedule?.[fork];
  const excess = BigInt(env.currentExcessBlobGas ?? 0);
  return {
    number: BigInt(env.currentNumber),
    timestamp: BigInt(env.currentTimestamp),
    coinbase: env.currentCoinbase,
    gasLimit: BigInt(env.currentGasLimit),
    baseFee: fork === "Berlin" ? 0n : BigInt(env.currentBaseFee),
    prevRandao: BigInt(isMined ? env.currentDifficulty : env.currentRandom),
    blobBaseFee: schedule ? exponential(excess, BigInt(schedule.baseFeeUpdateFraction)) : 0n,
  };
}

/** e to the power of a fraction, by the series that EIP-4844 lays down. */
function exponential(numerator, denominator) {
  let sum = 0n;
  for (let term = denominator, step = 1n; term > 0n; step++) {
    sum += term;
    term = (term * numerator) / (denominator * step);
  }
  return sum / denominator;
}

export function getTransaction({ transaction }, indexes) {
  const { gasPrice, maxFeePerBlobGas } = transaction;
  return {
    from: transaction.sender,
    to: transaction.to || undefined,
    data: toBytes(transaction.data[indexes.data]),
    value: BigInt(transaction.value[indexes.value]),
    gasLimit: BigInt(transaction.gasLimit[indexes.gas]),
    nonce: BigInt(transaction.nonce),
    maxFeePerGas: BigInt(transaction.maxFeePerGas ?? gasPrice),
    maxPriorityFeePerGas: BigInt(transaction.maxPriorityFeePerGas ?? gasPrice),
    accessList: transaction.accessLists?.[indexes.data]?.map(({ address, storageKeys }) => ({
      address,
      storageKeys: storageKeys.map(BigInt),
    })),
    blobHashes: transaction.blobVersionedHashes?.map(BigInt),
    maxFeePerBlobGas: maxFeePerBlobGas === undefined ? undefined : BigInt(maxFeePerBlobGas),
    authorizations: transaction.authorizationList?.map(getAuthorization),
  };
}

function getAuthorization({ chainId, address, nonce, yParity, v, r, s }) {
  const message = { chainId: BigInt(chainId), address, nonce: BigInt(nonce) };
  const signature = { yParity: BigInt(yParity ?? v), r: BigInt(r), s: BigInt(s) };
  return { ...message, authority: recoverSigner(hashAuthorization(message), signature) };
}
