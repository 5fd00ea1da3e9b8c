import type { WordAction } from '@countersign/client/describe-inbox';
import type { Disclosure } from '@countersign/contracts/disclosure';
import { shellLine } from '@countersign/repo/shell/quote';

const NAMES_SUGGESTED = 20;

/** A maker chooses the names of files, and one called `**` would be accepted as a glob for every path. */
const isPlainPath = (path: string): boolean => !/[*?{\p{Cc}]|^!/u.test(path);
const isPlainTest = (test: string): boolean => !/\p{Cc}/u.test(test);

/** All of the names or none, since a part of them would not keep the next claim from being held. */
const optionFor = (option: string, names: string[], isPlain: (name: string) => boolean, prefix = ''): string[] =>
  names.length <= NAMES_SUGGESTED && names.every(isPlain) ? names.flatMap((name) => [option, prefix + name]) : [];

/** The ways to make an approval of these disclosures stand, each with the options that do it. */
function waysToStand(disclosures: Disclosure[]): [when: string, options: string[]][] {
  const lasting = disclosures.flatMap(({ code, paths = [], tests = [] }) =>
    code === 'old_failures' && tests.length > 0
      ? optionFor('--known-failure', tests, isPlainTest)
      : optionFor('--accept', paths, isPlainPath, `${code}=`),
  );
  const source = disclosures.flatMap(({ code, paths = [], tests = [] }) =>
    code === 'tests_changed' && tests.length === 0 ? optionFor('--source', paths, isPlainPath) : [],
  );
  return [
    ['to let every later claim do the same in these tests or files, unasked', lasting],
    ['if those files are the product itself', source],
  ];
}

export const commandFor: WordAction = (action, { task, notice_id, claim, disclosures, may_stand }) => {
  const id = `${task?.id}${claim ? ` --claim ${claim}` : ''}`;
  const codes = disclosures ? [...new Set(disclosures.map(({ code }) => code))].join(',') : 'CODES';
  const words = {
    resume: `resolve ${id} resume --guidance TEXT`,
    reassign: `resolve ${id} reassign --assignee NAME`,
    cancel: `resolve ${id} cancel`,
    acknowledge: `acknowledge ${notice_id}`,
    verify: `verify ${id} verified --notes TEXT`,
    approve: `approve ${id}${codes && ` --acknowledge ${codes}`}`,
    reject: `${task?.status === 'claimed' ? `verify ${id} rejected` : `approve ${id} --reject`} --notes TEXT`,
  }[action];
  const ways = action === 'approve' && may_stand ? waysToStand(disclosures ?? []) : [];
  return [
    `countersign ${words}`,
    ...ways.flatMap(([when, options]) =>
      options.length > 0 ? `  or, ${when}:\n  countersign ${words} ${shellLine(options)}` : [],
    ),
  ].join('\n');
};
