import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { expect, it, vi } from 'vitest';
import { labelledSpots } from './testing/labelled-spots';
import { useObserver } from './testing/observer';
import { cargo } from './testing/suites';

vi.setConfig({ testTimeout: 240_000 });
const run = useObserver();
const hasTools = existsSync(`${String(execSync('rustc --print=target-libdir')).trim()}/../bin/llvm-cov`);

it('sees which spots of Rust ran if the toolchain has llvm-tools, and otherwise says nothing', async () => {
  const { files, watch, ran } = labelledSpots({
    'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs': `pub fn uncalled() -> u32 { «uncalled|1» }
pub fn rate(kilos: usize) -> usize {
    let sign = "é🚚"; «head|if kilos > 9 { «heavy|return 9;» }»
    «pick|match kilos {
        0 => { «none|0» }
        1 => { «one|1» }
        _ => { «some|sign.len()» }
    }»
}
pub fn parse() -> Option<u32> { «leaves|let kilos = "".parse().ok()?;» «after|Some(kilos)» }
#[test] fn rates() { rate(2); parse(); }`,
    'src/main.rs': 'fn main() { «main|shop::rate(0);» }',
    'tests/till.rs': '#[test] fn till() { std::process::Command::new(env!("CARGO_BIN_EXE_shop")).status().unwrap(); }',
  });
  const seen = await run({ files, command: 'cargo test -q && ! find . -name "*.profraw" | grep .' }, { watch });
  const counted = { head: [''], pick: [''], none: [''], some: [''], main: [''], leaves: [''] };
  const wanted = hasTools ? { ...counted, uncalled: [], heavy: [], one: [], after: [] } : {};
  expect([seen.exitCode, seen.canaries, ran(seen)], seen.log).toEqual([0, ['failed'], wanted]);
});

it('runs only the named tests of Rust, and no binary after one that fails', async () => {
  const [two, , three] = cargo.ids;
  const only = [two, three].map((id) => ({ unit: id.replace(/::.*/, ''), name: id.replace(/.*::/, '') }));
  const { tests, broken } = await run(cargo.project(3), { only, byName: true, bail: true });
  expect([tests, broken]).toEqual([{ [two]: 'failed' }, []]);
});
