// The entry of an examiner's thread.
import type { Answer, Question } from "../../state/state-request.js";
import { obeyOrders } from "../../threads/serve-methods.js";
import { remembering } from "../fork/engine.js";
import { Inquiry, type InquiryOrders } from "./replay-service.js";

obeyOrders<InquiryOrders, Question, Answer>((ask) => {
  let inquiry: Inquiry;
  return {
    open(target) {
      if (target.fork) target.source = remembering(ask, target.fork.frozen);
      inquiry = new Inquiry(target);
    },
    recite: (...args) => inquiry.recite(...args),
    examine: (...args) => inquiry.examine(...args),
    rank: (...args) => inquiry.rank(...args),
    account: (...args) => inquiry.account(...args),
  };
});
