/** How one toolchain of a project installs its dependencies and runs its tests. */
export interface Checks {
  name: string;
  /** It has the network. Empty where there is nothing to install. */
  setup: string;
  test: string;
  /** A command that the tests may need before them. It is used only where they are seen to. */
  build?: string;
  /** The project's own lint and type checks, by a name for each step. One is used only where it is seen to work. */
  linters?: Record<string, string>;
}
