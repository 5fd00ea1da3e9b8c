import { expect, it } from 'vitest';
import { ambiguousGuard } from './ambiguous-guard';

it.each([
  ['[ -d x ] && rm -r x\nmake', 1],
  ['make\n\n[[ -f .env ]] && . .env; make test', 3],
  ['test -d x && cd x && make > log; ls', 1],
  ['! command -v jq > /dev/null && install jq\nmake', 1],
  ['(( CI )) && make clean\nmake', 1],
  ['for d in a b; do\n  [ -d $d ] && rm -r $d\ndone', 2],
  ['set +e\nmake\nset -eu\n[ -d x ] && rm -r x\nmake', 4],
])('refuses %j', async (script, line) => {
  expect(await ambiguousGuard(script)).toMatch(new RegExp(`^line ${line} .*if TEST; then.*\\|\\| exit 1`));
});

it.each([
  'make\n[ -f out ] && ./out',
  'if [ -d x ]; then rm -r x; fi\nmake',
  '[ -d x ] && rm -r x || exit 1\nmake',
  '[ -d x ] && rm -r x || true\nmake',
  'test -f a && test -f b\nmake',
  '[ -f leak ] && { echo leaked; exit 1; }\nmake',
  'set +e\n[ -d x ] && rm -r x\nmake',
  'npm test && npm run lint\nmake',
  '! grep -q secret log\nmake',
  'if [ -d x ] && cd x; then make; fi\nmake',
  'cat > run.sh <<END\n[ -d x ] && rm -r x\nEND\nmake',
])('takes %j', async (script) => expect(await ambiguousGuard(script)).toBeUndefined());
