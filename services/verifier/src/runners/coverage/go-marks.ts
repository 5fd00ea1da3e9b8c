import type { Observation } from '@countersign/proof/report';

/** Each process has a record for each watched file in it: the unit, the path, the spots, and a 1 for each that ran. */
const RECORD = /^([^\t\n]*)\t([^\t\n]+)\t([\d:,]+)\t([01]+)$/;

export const parseGoMarks = (records = ''): Observation[] =>
  [...new Set(records.split('\n'))].flatMap((record) => {
    const [, unit = '', path = '', starts, marks = ''] = RECORD.exec(record) ?? [];
    return (starts?.split(',') ?? []).flatMap((start, at): Observation[] => {
      const [line = 0, column = 0] = start.split(':').map(Number);
      const spot = { path, line, column };
      return [{ kind: 'watched', ...spot }, ...(marks[at] === '1' ? [{ kind: 'ran', ...spot, unit } as const] : [])];
    });
  });
