/** One way to install a project's dependencies and run its tests. */
export interface Way {
  /** It has the network. Empty where there is nothing to install. */
  setup: string;
  test: string;
  /** What installs the linters after `setup`. It is used only where one is seen to be missing. */
  lintersSetup?: string;
}

/** How one toolchain of a project is checked. */
export interface Checks extends Way {
  name: string;
  /** What to try in turn where `setup` fails. */
  otherwise?: Way[];
  /** What to try in turn where `test` runs no test, as when a linter before the tests fails. */
  otherTests?: string[];
  /** A command that the tests may need before them. It is used only where they are seen to. */
  build?: string;
  /** The project's own lint and type checks, by a name for each step. One is used only where it is seen to work. */
  linters?: Record<string, string>;
}
