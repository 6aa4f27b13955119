/** Where `vm.random…` takes its values from. There is one for each `Cheatcodes`. */
export class RandomSource {
  readonly seed: number;

  constructor(seed: number) {
    this.seed = seed;
  }

  /** Is told of the end of each transaction that has called `vm.change`. */
  endTransaction(): void {}
}
