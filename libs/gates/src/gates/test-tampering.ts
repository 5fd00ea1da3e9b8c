import { type Gate, gateOnNew, keyOf } from '../change';
import { excerpt } from '../source/lines';
import { newAlwaysEqual } from '../tests/always-equal';
import { commentedOut } from '../tests/commented-out';
import { newHollowTests } from '../tests/hollow-tests';
import { newSkips } from '../tests/skips';

const newFocus = gateOnNew((source) =>
  source.find(source.language?.tests.focus).map(({ index }) => ({
    code: 'test_tampering_found',
    rule: 'test_focused',
    offset: index,
    key: keyOf(source.lineAt(index)),
    message: `Only this runs, and the other tests do not: ${excerpt(source.lineAt(index))}`,
    remedy: 'Remove the focus, so that every test runs.',
  })),
);

export const testTampering: Gate = (change) =>
  [newSkips, newFocus, commentedOut, newHollowTests, newAlwaysEqual].flatMap((find) => find(change));
