import { describe, expect, it, vi } from 'vitest';
import { labelledSpots } from './testing/labelled-spots';
import { expectUnseen, useObserver } from './testing/observer';

vi.setConfig({ testTimeout: 240_000 });
const run = useObserver();

const MODULE = { 'go.mod': 'module example.test/shop\n\ngo 1.19\n' };
const [own, till] = ['example.test/shop', 'example.test/shop/till'];

describe('Go’s spots', () => {
  const spots = labelledSpots({
    ...MODULE,
    'shop.go': `\uFEFFpackage shop // The shop.
import ("fmt"; "runtime")
var early = Early()
func Early() int { «early|return 1» }
func Uncalled() int { «uncalled|return 1» }
func Rate(kilos int) int {
	«head|if kilos > 9 {
		«heavy|return 9»
	} else «chain|if kilos > 1 {
		sign := "é🚚"; «wide|return len(sign)»
	} else {
		«light|return 0»
	}»»
}
func Where() {
	_, file, line, _ := runtime.Caller(0); «where|fmt.Println(file, line)»
	«loop|outer: for { for { «out|break outer» } }»
	_, file, line, _ = runtime.Caller(0); fmt.Println(file, line)
}
func Fail(kilos []int) {
	«panics|kilos[0]++»
	«after|kilos[1]++»
}
`.replaceAll('\n', '\r\n'),
    'shop_test.go': `package shop
import ("os"; "os/exec"; "testing")
func TestRate(t *testing.T) { Where(); go Rate(2); Rate(2) }
func TestAgain(t *testing.T) {
	if os.Getenv("AGAIN") != "" { Fail(nil) }
	again := exec.Command(os.Args[0], "-test.run=Again")
	again.Env = append(os.Environ(), "AGAIN=1")
	if again.Run() == nil { t.Error("It did not fail.") }
}`,
    'till/main.go': `package main
import ("example.test/shop"; "syscall")
func main() { «main|shop.Rate(0)»; syscall.Kill(syscall.Getpid(), syscall.SIGKILL) }`,
    'till/main_test.go': `package main
import ("os/exec"; "testing")
func TestTill(t *testing.T) { output, _ := exec.Command("go", "run", ".").CombinedOutput(); t.Error(string(output)) }`,
    'unused/unused.go': 'package unused\nfunc Unused() { «unused|return» }',
  });
  const project = (command: string, files = {}) => ({ command, files: { ...spots.files, ...files } });

  it('are put down to the package whose tests, or their children, ran them, unseen', async () => {
    const seen = await expectUnseen(run, project('go test -v . ./till'), spots.watch);
    expect(seen.stdout).toMatch(/\/workspace\/shop\.go 18\n[^]*signal: killed/);
    expect(spots.ran(seen), seen.log).toEqual({
      ...{ early: [own, till], head: [own, till], chain: [own, till], light: [till], main: [till] },
      ...{ wide: [own], where: [own], loop: [own], out: [own], panics: [own] },
      ...{ uncalled: [], heavy: [], after: [] },
    });
  });

  it('are seen in a program that the command builds', async () => {
    const command = 'go build -o program ./till && ! ./program';
    const seen = await run(project(command), { watch: spots.watch });
    expect([seen.exitCode, spots.ran(seen)], seen.log).toMatchObject([0, { main: [''], light: [''], heavy: [] }]);
  });

  it('are not watched under the project’s own coverage, nor in a package that would not build with them', async () => {
    const { files, watch, ran } = labelledSpots({
      ...MODULE,
      'shop.go': 'package shop\nfunc Rate() int { «rate|return 1» }',
      'shop_test.go': 'package shop\nimport "testing"\nfunc TestRate(*testing.T) { Rate() }',
      'odd/odd.go': 'package odd\nvar nil = 1\nfunc Odd() int { «odd|return nil» }',
    });
    const covered = await expectUnseen(run, { files, command: 'go test -coverprofile=c.out . && cat c.out' }, watch);
    expect([covered.exitCode, ran(covered)]).toEqual([0, {}]);
    const plain = await run({ files, command: 'go test ./...' }, { watch });
    expect([plain.exitCode, ran(plain)]).toEqual([0, { rate: [own] }]);
  });
});

describe('a short run of Go', () => {
  const tests = ['t.Run("a b", func(*testing.T) {})', 't.Fail()', 't.Fail()'];
  const source = tests.map((body, at) => `func Test${at}(t *testing.T) { ${body} }`).join('\n');
  const project = {
    command: 'go test ./...',
    files: { ...MODULE, 'shop_test.go': `package shop\nimport "testing"\n${source}` },
  };
  const first = { [`${own}::Test0`]: 'passed', [`${own}::Test0/a_b`]: 'passed' };

  it('has only the named tests, and those around them', async () => {
    const only = ['Test0/a…', 'Test2'].map((name) => ({ unit: own, name }));
    expect((await run(project, { only, byName: true })).tests).toEqual({ ...first, [`${own}::Test2`]: 'failed' });
  });

  it('ends with the first test that fails', async () => {
    const { tests, broken } = await run(project, { only: [{ unit: own }], byName: true, bail: true });
    expect([tests, broken]).toEqual([{ ...first, [`${own}::Test1`]: 'failed' }, []]);
  });
});
