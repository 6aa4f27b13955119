import { Knowledge } from "../../abi/registry.js";
import type { CodeCoverage } from "../../evm/fuzz-loop/coverage.js";
import type { StorageLayout } from "../../project/types.js";
import type { Blocker } from "../blockers/blocker.js";
import { Survey } from "../blockers/branch-observer.js";
import { accountOf } from "../blockers/describe-blocker.js";
import { type Ranked, rank, type UnrunLines } from "../blockers/ranking.js";
import { buildsOf, type Target } from "../campaign/target.js";
import { Testbed } from "../harness/harness.js";
import type { Step } from "../harness/step.js";
import { fromStep } from "../harness/steps.js";
import type { Pattern } from "../sequence/pattern.js";
import { type Recital, recite } from "./run-sequence.js";

/** A deployment of a campaign's target apart from its workers', on which questions are answered. */
export class Inquiry {
  readonly #testbed: Testbed;
  readonly #survey: Survey;
  #ranked: Ranked[] = [];

  constructor(target: Target) {
    const knowledge = new Knowledge();
    for (const build of buildsOf(target)) knowledge.learn(build);
    this.#testbed = new Testbed(target, "interpreter");
    this.#survey = new Survey(this.#testbed, knowledge);
  }

  recite(patterns: Pattern[], withTrace: boolean): Recital {
    return recite(this.#testbed, patterns, withTrace);
  }

  /** Looks at the branches that these sequences end in. */
  examine(sequences: Step[][]): void {
    for (const steps of sequences)
      this.#survey.examine(steps.flatMap((step) => fromStep(step, this.#testbed) ?? []));
  }

  /** Gives how many blockers there are, and the contracts that ran without a storage layout. */
  rank(coverage: CodeCoverage[], unrun: UnrunLines): { total: number; unnamed: string[] } {
    this.#ranked = rank(this.#survey, coverage, unrun);
    const contracts = [...this.#survey.charts.values()].map(({ contract }) => contract);
    const unnamed = contracts.filter(
      ({ storageLayout, origin }) => !storageLayout && origin === "artifact",
    );
    return { total: this.#ranked.length, unnamed: unnamed.map(({ id }) => id) };
  }

  /** The blocker at a place of the last ranking. `layouts` are by contract id. */
  account(place: number, layouts: Map<string, StorageLayout | undefined>): Blocker {
    return accountOf(this.#ranked[place] as Ranked, {
      testbed: this.#testbed,
      survey: this.#survey,
      layoutOf: ({ contract }) => contract.storageLayout ?? layouts.get(contract.id),
    });
  }
}

export type InquiryOrders = Pick<Inquiry, "recite" | "examine" | "rank" | "account"> & {
  open(target: Target): void;
};
