import { enclosingRunner } from '../lineage';
import { bunTest, runWithoutHeading } from './bun-test';
import { cargoTest } from './cargo-test';
import { ctest } from './ctest';
import { dotnetTest } from './dotnet-test';
import { printMarksFlag } from './go-marks';
import { goTest } from './go-test';
import { maven } from './maven';
import { nextest } from './nextest';
import { runPlainly, type Wrapper } from './program';

const WRAPPERS: Record<string, Wrapper> = {
  go: goTest,
  cargo: cargoTest,
  nextest,
  ctest,
  maven,
  dotnet: dotnetTest,
  bun: bunTest(runPlainly),
  'bun-again': bunTest(runWithoutHeading),
};

// This runs in place of a runner that no probe can be loaded into. It is given the runner's name and its program.
const [name = '', program = '', ...args] = process.argv.slice(2);
const wrapper = name === 'go-marks' ? printMarksFlag : ((enclosingRunner() ? undefined : WRAPPERS[name]) ?? runPlainly);
// The project's options for Node are meant for its own programs, so wrap.sh has set them aside.
process.env.NODE_OPTIONS = process.env.COUNTERSIGN_NODE_OPTIONS ?? '';
delete process.env.COUNTERSIGN_NODE_OPTIONS;
// A reader that has seen enough, such as `grep -q`, must not cost the results.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
void wrapper(program, args).then((code) => (process.exitCode = code));
