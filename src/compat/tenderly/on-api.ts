import {
  optionalAddress,
  optionalInteger,
  parseAddress,
  parseBytes,
  parseInteger,
} from "../../abi/values.js";
import { findChainId } from "../../chain/rpc/networks.js";
import { fetchFromService, type Service, serviceError } from "../../chain/rpc/web-api.js";
import { DEFAULT_CONTROLS, type OutputControls } from "../../debug/simulation.js";
import { wordToHex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { asFields, asList, type Fields, isRecord } from "../../primitives/json.js";
import type { Task } from "../../primitives/task.js";
import { count } from "../../primitives/wording.js";
import { type TenderlyState, type TenderlyTransaction, toOutputControls } from "./fields.js";
import { parseGasLimit, parseLenientInteger, parseText } from "./lenient.js";
import { parseTenderlyReply } from "./reply.js";
import { type Credentials, logJson, type TenderlySettings } from "./settings.js";
import type { Simulator, TenderlyRun } from "./simulator.js";

const KEY_ADVICE = "TENDERLY_API_KEY must be an access token with access to TENDERLY_ACCOUNT_SLUG";
const ADVICE: Record<number, string> = {
  400: "Check the arguments",
  401: KEY_ADVICE,
  403: KEY_ADVICE,
  404: "Check the id, and that TENDERLY_ACCOUNT_SLUG and TENDERLY_PROJECT_SLUG are the URL's slugs",
};

/** Tenderly's simulation API, by the four endpoints that its free plan has. */
export function onApi(settings: TenderlySettings, credentials: Credentials, task: Task): Simulator {
  const { key, account, project } = credentials;
  const { timeoutMs } = settings;
  const headers = { "x-access-key": key };
  const service: Service = {
    name: "Tenderly",
    errorCode: "TENDERLY_ERROR",
    key,
    headers,
    timeoutMs,
    adviceWhenSlow: 'Raise TENDERLY_TIMEOUT_MS, or use simulation_type "quick"',
  };

  async function ask(path: string, body?: object): Promise<Fields> {
    logJson("debug", "tenderly request", { path: path.replaceAll(key, "[hidden]") });
    const url = `${settings.baseUrl}/api/v1/account/${account}/project/${project}${path}`;
    const { status, json } = await fetchFromService(service, url, body, task);
    if (status < 300 && isRecord(json)) {
      return JSON.parse(JSON.stringify(json).replaceAll(key, "[hidden]"));
    }
    const { error, error_message, message } = asFields(json);
    const words = asFields(error).message ?? error_message ?? message ?? "no JSON that we can read";
    throw serviceError(service, `answered HTTP ${status}: ${words}`, ADVICE[status] ?? "Try again");
  }

  function getRun(reply: Fields, controls: OutputControls): TenderlyRun {
    const { simulation, digest } = parseTenderlyReply(reply, controls);
    if (digest.simulation_id !== null) {
      const id = encodeURIComponent(digest.simulation_id);
      digest.dashboard_url = `https://dashboard.tenderly.co/${account}/${project}/simulator/${id}`;
      simulation.notes = [...(simulation.notes ?? []), `Dashboard: ${digest.dashboard_url}`];
    }
    return { simulation, digest, raw: reply };
  }

  return {
    async simulate(transaction, state) {
      const body = await getBody(transaction, state, settings);
      return getRun(await ask("/simulate", body), toOutputControls(state));
    },
    async bundle(transactions, state) {
      const simulations = await Promise.all(transactions.map((it) => getBody(it, state, settings)));
      // Sent again with a later step, overrides would undo what the steps before it did.
      for (const later of simulations.slice(1)) later.state_objects = undefined;
      const replies = asList((await ask("/simulate-bundle", { simulations })).simulation_results);
      const runs = replies.map((reply) => getRun(reply, toOutputControls(state)));
      return stepsThatRan(runs, transactions.length, service);
    },
    async get(id, withTrace, given) {
      if (!/^[\w-]{1,100}$/.test(id)) {
        throw new CupelError(
          "INVALID_ARGUMENT",
          "simulation_id is not an id. List them to find it.",
        );
      }
      const saved = await ask(`/simulations/${id}`);
      let replayed: Fields = {};
      let note = "Tenderly saves no trace; reconstruct_trace replays it.";
      try {
        if (withTrace) {
          replayed = await ask("/simulate", toReplay(asFields(saved.simulation)));
          note = "The trace is from a replay of the saved inputs, which was not saved.";
        }
      } catch (error) {
        if (!(error instanceof CupelError) || error.code !== "TENDERLY_ERROR") throw error;
        note = `This is only what was saved, because the replay failed: ${error.message}`;
      }
      const run = getRun(
        { ...saved, ...replayed, simulation: saved.simulation },
        toOutputControls(given),
      );
      run.simulation.notes = [note, ...(run.simulation.notes ?? [])];
      return run;
    },
    async list(page, perPage) {
      const { simulations } = await ask(`/simulations?page=${page}&perPage=${perPage}`);
      return asList(simulations).map((saved) => {
        const { simulation } = parseTenderlyReply({ simulation: saved }, DEFAULT_CONTROLS);
        const savedAt = parseText(saved.created_at, 40) ?? "";
        return { ...simulation, simulationId: simulation.simulationId ?? "", savedAt };
      });
    },
  };
}

/** Tenderly may stop at a step that fails, and give the later ones no result or an empty one. */
function stepsThatRan(runs: TenderlyRun[], sent: number, service: Service): TenderlyRun[] {
  const last = runs.findLastIndex(({ digest }) => digest.status !== "unknown");
  const broken = runs[last]?.simulation;
  if (broken?.reverted && last + 1 < sent) {
    const warning = `Tenderly stopped here: ${count(sent - last - 1, "later step")} did not run.`;
    broken.warnings = [warning, ...(broken.warnings ?? [])];
    return runs.slice(0, last + 1);
  }
  if (runs.length === sent) return runs;
  const problem = `gave ${count(runs.length, "result")} for ${count(sent, "transaction")}`;
  throw serviceError(service, problem, "Try again");
}

async function getBody(
  given: TenderlyTransaction,
  state: TenderlyState,
  settings: TenderlySettings,
): Promise<Fields> {
  const wei = (input: unknown, label: string): string | undefined =>
    optionalInteger(input, label)?.toString();
  const word = (input: string): string =>
    wordToHex(parseInteger(input, "A slot or value in storage"));
  const overrides = Object.entries(state.state_overrides ?? {}).map(([address, account]) => {
    const slots = Object.entries(account.storage ?? {}).map((entry) => entry.map(word));
    const storage = account.storage && Object.fromEntries(slots);
    const balance = wei(account.balance, "balance");
    return [parseAddress(address, "A key of state_overrides"), { ...account, balance, storage }];
  });
  const save = state.save ?? settings.save;
  return {
    network_id: `${await findChainId(state.network)}`,
    from: parseAddress(given.from, "from"),
    to: optionalAddress(given.to, "to"),
    input: given.data === undefined ? undefined : parseBytes(given.data, "data"),
    value: wei(given.value, "value"),
    gas: given.gas,
    gas_price: wei(given.gas_price, "gas_price"),
    block_number: state.block_number,
    state_objects: state.state_overrides && Object.fromEntries(overrides),
    simulation_type: state.simulation_type,
    save,
    save_if_fails: save,
  };
}

function toReplay(saved: Fields): Fields {
  const { network_id, from, to, input, block_number, transaction_index } = saved;
  return {
    network_id,
    from,
    to: to || undefined,
    input: input || undefined,
    block_number: block_number ?? undefined,
    transaction_index: transaction_index ?? undefined,
    value: parseLenientInteger(saved.value)?.toString(),
    gas: parseGasLimit(saved.gas),
    simulation_type: "full",
    save: false,
    save_if_fails: false,
  };
}
