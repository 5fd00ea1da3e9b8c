import { toReport } from '@countersign/proof/report';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { useObserver } from '../testing/observer';
import { readCoverageFile } from './coverage-file';

const FILES = ['src/rate.c', 'till/src/rate.c', 'till/src/zone.c', 'a/twin.c', 'b/twin.c', 'stdio.h'];
const lines = Array.from({ length: 20 }, (_, at) => ({ line: at + 1, column: 0, endLine: at + 1, endColumn: 1 }));
const watch = Object.fromEntries(FILES.map((file) => [file, lines]));

function read(text: string, path = 'lcov.info') {
  const { observations, notes } = readCoverageFile({ path, text }, new Set(FILES), watch);
  const said = [...toReport(observations).coverage].map(([key, { units, within }]) =>
    [key.replace(/:0$/, ''), within, units.has('') && 'ran'].filter(Boolean).join(' '),
  );
  return [...said, ...notes];
}

const record = (path: string, ...fields: string[]) =>
  ['TN:', `SF:${path}`, ...fields, 'end_of_record', ''].join('\r\n');
const cobertura = (sources: string[], classes: string) =>
  `<?xml version="1.0"?><!DOCTYPE coverage SYSTEM "coverage-04.dtd"><coverage><sources>${sources.map((source) => `<source>${source}</source>`).join('')}</sources>
  <packages><package><classes>${classes}</classes></package></packages></coverage>`;

describe('LCOV', () => {
  it.each([
    ['with their ends', ['FN:1,6,rate', 'FN:3,4,inner', 'FNDA:1,rate', 'FNDA:0,inner']],
    ['by an index', ['FNL:0,1,6', 'FNA:0,1,rate', 'FNL:1,3,4', 'FNA:1,0,inner']],
  ])('places lines in functions that are listed %s, and defining one does not run it', (_title, functions) => {
    expect(read(record('src/rate.c', ...functions, 'DA:2,1', 'DA:3,1', 'DA:4,0', 'DA:5,2,sum', 'DA:8,1'))).toEqual(
      ['2 rate ran', '3 inner', '4 inner', '5 rate ran', '8 ran'].map((each) => `src/rate.c:${each}`),
    );
  });

  it('takes a function with no end to reach the next, but for lines that ran without it', () => {
    const fields = ['FN:1,rate', 'FN:4,zone', 'FNDA:2,rate', 'FNDA:0,zone', 'DA:2,2', 'DA:5,0', 'DA:8,1'];
    expect(read(record('src/rate.c', ...fields))).toEqual(
      ['2 rate ran', '5 zone', '8 ran'].map((each) => `src/rate.c:${each}`),
    );
  });

  it('adds up the records of one source, and passes over lines that are not watched', () => {
    const twice = record('src/rate.c', 'DA:1,0', 'DA:99,1') + record('./src/rate.c', 'DA:1,1.2e+06');
    expect(read(twice)).toEqual(['src/rate.c:1 ran']);
  });

  it.each([
    ['/workspace/build/../src/rate.c', 'till/lcov.info', 'src/rate.c'],
    ['src/rate.c', 'till/coverage/lcov.info', 'till/src/rate.c'],
    ['../src/rate.c', 'build/lcov.info', 'src/rate.c'],
    ['src/zone.c', 'lcov.info', 'till/src/zone.c'],
    ['twin.c', 'lcov.info', undefined],
    ['/usr/include/stdio.h', 'lcov.info', undefined],
  ])('takes %s in %s for %s', (path, report, file) => {
    expect(read(record(path, 'DA:1,0'), report)).toEqual([
      file ? `${file}:1` : expect.stringContaining('names no file'),
    ]);
  });
});

describe('Cobertura', () => {
  it('finds a file under one of its sources, and goes by the lines of methods', () => {
    const line = (number: number, hits: number) => `<line number="${number}" hits="${hits}"/>`;
    const method = (name: string, body: string) => `<method name="${name}"><lines>${body}</lines></method>`;
    const classes = `<class filename="zone.c"><methods>${method('&lt;init&gt;', line(1, 1))}${method('zone', line(2, 0))}</methods>
      <lines>${line(1, 1)}${line(2, 1)}${line(3, 4)}</lines></class><class filename="rate.c"><lines>${line(1, 1)}</lines></class>`;
    expect(read(cobertura(['/workspace/src', 'till/src'], classes))).toEqual(
      ['1 <init> ran', '2 zone', '3 ran'].map((each) => `till/src/zone.c:${each}`),
    );
  });
});

describe('a file of coverage', () => {
  it.each([
    [' \n', 'is empty'],
    ['mode: set\n', 'is neither LCOV nor Cobertura'],
    [`${record('src/rate.c', 'DA:1,1')}SF:src/rate.c\nDA:2,1`, 'is cut short'],
    [record('src/rate.c', 'DA:1,1', 'DA:two'), 'has a DA that is not LINE,COUNT'],
    ['<coverage><packages>', 'is not well-formed XML'],
    ['<report name="JaCoCo"/>', 'is XML, but not Cobertura'],
  ])('says nothing but why when it is %j', (text, why) => {
    expect(read(text)).toEqual([expect.stringContaining(`The coverage file lcov.info ${why}`)]);
  });

  it('never says that a line ran when no count is above 0', () => {
    const pieces = [
      'SF:src/rate.c',
      'DA:1,0',
      'DA:2,-1',
      'DA:',
      'FN:1,f',
      'FNDA:1,f',
      'FNA:7,1,g',
      'end_of_record',
      '<',
    ];
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...pieces)), (parts) => !read(parts.join('\n')).join().includes(' ran')),
      { seed: 7, numRuns: 300 },
    );
  });

  const run = useObserver();
  it('counts only if the command wrote it', async () => {
    const files = {
      'src/rate.c': '',
      'lcov.info': record('src/rate.c', 'DA:1,1'),
      new: record('src/rate.c', 'DA:2,1'),
    };
    const runs = ['cp new lcov.info', 'true'].map((command) =>
      run({ files, command, coverage: 'lcov.info' }, { watch }),
    );
    expect((await Promise.all(runs)).map((seen) => [seen.all('ran').map(({ line }) => line), seen.notes])).toEqual([
      [[2], []],
      [[], [expect.stringContaining('lcov.info was not written by the command')]],
    ]);
  });
});
