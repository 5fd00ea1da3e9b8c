import { NewContract } from '@countersign/contracts/contract';
import { Kind, type WrongTests } from '@countersign/contracts/kind';
import { NewRepository } from '@countersign/contracts/repository';
import { Text } from '@countersign/contracts/scalars';
import { Step } from '@countersign/contracts/step';
import { detectChecks } from '@countersign/repo/detect/detect-checks';
import { readProjectFiles } from '@countersign/repo/detect/project-files';
import { IncompleteClone } from '@countersign/repo/git/missing-objects';
import { ambiguousGuard } from '@countersign/repo/shell/ambiguous-guard';
import { setupOf } from '@countersign/trial/settings';
import { z } from 'zod';
import type { EnvironmentOptions } from '../commands/environment-options';
import { UsageError } from '../errors';

/** What a repository and a contract would say, as the options of `prove` and `replay` give it. */
export interface Terms extends EnvironmentOptions {
  test?: string[];
  setup?: string;
  kind?: Kind;
  coverage?: string;
  knownFailure?: string[];
  source?: string[];
  protect?: string[];
  wrongTest?: WrongTests;
}

export interface Commands {
  setup?: string;
  tests: string[];
  /** Why they could not be detected. */
  unreadable?: string;
}

const Options = z.object({
  test: z.array(Text).optional(),
  kind: z.enum(Kind.options, `must be one of ${Kind.options.join(', ')}`).optional(),
  env: NewRepository.shape.env,
  timeout: NewRepository.shape.timeout,
  lend: NewRepository.shape.files,
  service: NewRepository.shape.services,
  cache: NewRepository.shape.caches,
  coverage: Step.shape.coverage,
  knownFailure: NewRepository.shape.known_failures,
  source: NewRepository.shape.source,
  protect: NewContract.shape.protect,
});

/** Refuses what a server would refuse when it is written. */
export async function checkTerms(terms: Terms): Promise<void> {
  const [issue] = Options.safeParse(terms).error?.issues ?? [];
  if (issue) {
    const option = String(issue.path[0]).replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
    const field = option === 'service' ? { command: 'NAME=COMMAND ', ready: '--ready ' }[String(issue.path[2])] : '';
    throw new UsageError(`--${option}: ${field ?? ''}${issue.message}.`);
  }
  const scripts = {
    '--setup': terms.setup ? [terms.setup] : [],
    '--test': terms.test ?? [],
    '--service': (terms.service ?? []).flatMap(({ command = '', ready = '' }) => [command, ready]),
  };
  for (const [option, texts] of Object.entries(scripts)) {
    const mistake = (await Promise.all(texts.map(ambiguousGuard))).find(Boolean);
    if (mistake) throw new UsageError(`${option}: ${mistake}.`);
  }
}

/** What the options leave out is detected from the base, since the change must not choose its own checks. */
export async function commandsFor({ test, setup }: Terms, gitFolder: string, base: string): Promise<Commands> {
  try {
    const detected = test && setup !== undefined ? [] : detectChecks(await readProjectFiles(gitFolder, base));
    return { setup: (setup ?? setupOf(detected)) || undefined, tests: test ?? detected.map((each) => each.test) };
  } catch (error) {
    if (error instanceof IncompleteClone) return { setup, tests: test ?? [], unreadable: error.message };
    throw error;
  }
}
