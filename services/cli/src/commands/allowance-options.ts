import type { Allowances } from '@countersign/contracts/repository';
import { InvalidArgumentError } from 'commander';

type Accepted = NonNullable<Allowances['accept']>;

/** The options --known-failure, --source and --accept, as commander names them. */
export interface AllowanceOptions {
  knownFailure?: string[];
  source?: string[];
  accept?: Accepted;
}

/** Reads CODE=PATH. The server refuses a code that it does not know, and names the choices. */
export function acceptedPath(text: string, earlier: Accepted = []): Accepted {
  const [, code, path] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!code || !path) throw new InvalidArgumentError('Write it as CODE=PATH, such as tests_changed=test/snapshots.');
  const paths = [...(earlier.find((each) => each.code === code)?.paths ?? []), path];
  return [...earlier.filter((each) => each.code !== code), { code: code as Accepted[number]['code'], paths }];
}

export const allowancesIn = ({ knownFailure, source, accept }: AllowanceOptions): Allowances | undefined =>
  (knownFailure ?? source ?? accept) && { known_failures: knownFailure, source, accept };
