import { Executor } from "./executor.js";
import type { Orders } from "./messages.js";
import { obeyOrders } from "./obey-orders.js";
import { sourceOf } from "./state-line.js";

obeyOrders<Orders>((ask) => new Executor(sourceOf(ask)));
