import type { RunRequest } from '../runs';
import type { Behaviour, Files, World } from './world';

export const [CODE, TESTS] = ['src/rates.js', 'test/rates.test.js'];

/** Whether a run has the claim's code, and whether it has the claim's tests. */
export interface Sides {
  code: boolean;
  tests: boolean;
}

/** Whether a run is on a mutant, and not on its control. */
export const isBroken = ({ patch }: RunRequest): boolean =>
  Object.values(patch ?? {}).some((text) => !text.includes('"".length === 1'));

const same = (behaviour: Behaviour) => behaviour;
const allFailing = ({ tests = {} }: Behaviour): Behaviour => ({
  tests: Object.fromEntries(Object.keys(tests).map((id) => [id, 'failed'])),
});

/** A claim that changes its code and its one file of tests, and whose step does what `behave` says. Its tests notice any mutant. */
export const shop = (
  behave: (sides: Sides, request: RunRequest, files: Files) => Behaviour,
  rest: Partial<World> = {},
): World => ({
  change: { [CODE]: 'export const rate = () => 2;', [TESTS]: `import '../src/rates.js'; // claimed` },
  ...rest,
  base: { [CODE]: 'export const rate = () => 1;', [TESTS]: `import '../src/rates.js';`, ...rest.base },
  behave: (files, request) =>
    (isBroken(request) ? allFailing : same)(
      behave(
        { code: Boolean(files[CODE]?.includes('2')), tests: Boolean(files[TESTS]?.includes('claimed')) },
        request,
        files,
      ),
    ),
});

export const id = (name: string) => `${TESTS}::${name}`;
export const passIf = (passes: boolean) => (passes ? 'passed' : 'failed');

/** A test that always passes, and the claim's new one, which needs its code. */
export const shown = ({ code, tests }: Sides): Behaviour['tests'] => ({
  [id('steady')]: 'passed',
  [id('new rate')]: tests ? passIf(code) : undefined,
});
