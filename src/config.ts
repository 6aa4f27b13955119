/** The one place that reads the environment. An empty variable counts as unset. */
function variable(name: string): string | undefined {
  return process.env[name]?.trim() || undefined;
}

export const environment = {
  /** Where working files go instead of the project's `.cupel/`. */
  home: (): string | undefined => variable("CUPEL_HOME"),
};
