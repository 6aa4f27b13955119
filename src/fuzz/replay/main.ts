// The entry of a replay worker's thread.

import { createCachedSource } from "../../state/cached-source.js";
import type { StateRequest, StateValue } from "../../state/state-request.js";
import { serveMethods } from "../../threads/serve-methods.js";
import { type ReplayMethods, ReplayService } from "./replay-service.js";

serveMethods<ReplayMethods, StateRequest, StateValue>((ask) => {
  let service: ReplayService;
  return {
    open(target) {
      if (target.fork) target.source = createCachedSource(ask, target.fork.frozen);
      service = new ReplayService(target);
    },
    runSequence: (...args) => service.runSequence(...args),
    examine: (...args) => service.examine(...args),
    rank: (...args) => service.rank(...args),
    describeBlocker: (...args) => service.describeBlocker(...args),
  };
});
