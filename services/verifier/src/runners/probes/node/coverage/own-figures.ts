import fs from 'node:fs';
import type { Profiler, Session } from 'node:inspector';
import { OUT } from '../../layout';
import { harmlessly } from '../../run';
import { load } from '../loading';
import type { Span } from './sources';

// To set a breakpoint V8 compiles the function, and from then on marks it as one whose blocks are counted. If it is
// never called, c8, node:test and Jest take that mark for one more branch that was missed. This file takes it off again.

const { readFileSync, writeFileSync } = fs;
const LIST = `${OUT}/compiled`;
const noted = new Set<string>();

export function noteCompiled(url: string, { start, end }: Span): void {
  const line = `${JSON.stringify({ url, start, end })}\n`;
  if (noted.has(line)) return;
  noted.add(line);
  harmlessly(() => writeFileSync(LIST, line, { flag: 'a' }));
}

function unmark(scripts: Profiler.ScriptCoverage[]): void {
  const lines = readFileSync(LIST, 'utf8').trim().split('\n');
  for (const { url, start, end } of [...new Set(lines)].map((line) => JSON.parse(line) as Span & { url: string })) {
    for (const each of scripts.flatMap((script) => (script.url === url ? script.functions : []))) {
      const [whole] = each.ranges;
      if (whole?.count === 0 && whole.startOffset <= end && whole.endOffset > start) each.isBlockCoverage = false;
    }
  }
}

/** Node writes such a file after a process's last JavaScript has run, so it is put right by whoever reads it. */
export function unmarkInFile(file: string): void {
  if (!/(?:^|\/)coverage-\d+-\d+-\d+\.json$/.test(file)) return;
  const coverage = JSON.parse(readFileSync(file, 'utf8')) as Profiler.TakePreciseCoverageReturnType;
  unmark(coverage.result);
  writeFileSync(file, JSON.stringify(coverage));
}

export function unmarkInSessions(): void {
  const { prototype } = (load('node:inspector') as typeof import('node:inspector')).Session;
  const { post } = prototype;
  prototype.post = function (this: Session, method: string, ...rest: unknown[]) {
    const unmarking = (argument: unknown): unknown =>
      typeof argument === 'function'
        ? (error: unknown, answer: Profiler.TakePreciseCoverageReturnType) => {
            harmlessly(() => unmark(answer.result));
            argument(error, answer);
          }
        : argument;
    Reflect.apply(post, this, [method, ...(method === 'Profiler.takePreciseCoverage' ? rest.map(unmarking) : rest)]);
  };
}
