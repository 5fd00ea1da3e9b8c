import type { GateSettings } from '@countersign/contracts/finding';
import type { ChangedFile } from './changed-file';
import { outOfScope } from './gates/scope';
import { secretsInText } from './gates/secrets';
import type { Sighting } from './policy';

function markers(path: string, text: string): (Sighting & { key: string })[] {
  return text.split('\n').flatMap((line, index) => {
    const key = /(?:\/\/|\/\*|#) *((?:TODO|FIXME|XXX|HACK)\b.*)/.exec(line)?.[1];
    if (!key || path.endsWith('.md')) return [];
    const remedy = 'Do the work that the comment names, then remove it.';
    return [
      {
        code: 'debt_marker_found',
        rule: 'marker_comment',
        path,
        line: index + 1,
        key,
        message: 'A comment marks unfinished work.',
        remedy,
      },
    ];
  });
}

export function inspectChanges(changes: ChangedFile[], settings: GateSettings): Sighting[] {
  const inspect = (path: string, text: string) => [...markers(path, text), ...secretsInText(path, text)];
  const old = new Set(changes.flatMap(({ path, before }) => inspect(path, before).map(({ key }) => key)));
  const added = changes.flatMap(({ path, after, first_line = 1 }) =>
    inspect(path, after).map((sighting) => ({ ...sighting, line: sighting.line + first_line - 1 })),
  );
  return [...added.filter(({ key }) => !old.has(key)), ...outOfScope(changes, settings.scopes)];
}
