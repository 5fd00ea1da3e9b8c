import { cargoTest } from './cargo-test';
import { goTest } from './go-test';
import { jest } from './jest';
import { mocha } from './mocha';
import { nodeScript } from './node-script';
import { nodeTest } from './node-test';
import { pytest } from './pytest';
import type { Runner } from './runner';
import { tape } from './tape';
import { unittest } from './unittest';
import { vitest } from './vitest';

/** Every runner whose results can be read. Of two that a project could be using, the earlier is taken. */
export const RUNNERS: Runner[] = [nodeTest, vitest, jest, mocha, tape, nodeScript, pytest, unittest, goTest, cargoTest];

/** The source of a pattern for the words that start a runner, or the script that by custom does. */
export const STARTS_TESTS = [
  ...RUNNERS.flatMap(({ startedBy }) => startedBy?.source ?? []),
  '(?:npm|pnpm|yarn|make) (?:run )?test',
].join('|');

export const isRunnerName = (word: string): boolean => RUNNERS.some(({ name }) => name === word);
