import type { Answer, Question } from "../state/state-request.js";
import { sourceOf } from "../state/state-request.js";
import { obeyOrders } from "../threads/serve-methods.js";
import { Executor } from "./executor.js";
import type { Orders } from "./messages.js";

obeyOrders<Orders, Question, Answer>((ask) => new Executor(sourceOf(ask)));
