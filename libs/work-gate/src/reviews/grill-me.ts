import type { Brief } from '@countersign/contracts/work-gate/before-editing';
import type { ReviewFinding, ReviewReport } from '@countersign/contracts/work-gate/report';
import { isCommand } from '../checks/shell';
import { unfitCheck } from '../checks/unfit-check';
import type { Facts } from '../facts';
import { entriesOf, error, type Need, report, unmet, warning } from '../findings';
import { contentWords, isVague, praises, saysNone, specificWords } from '../text/meaning';
import { plain } from '../text/plain';
import { quoted } from '../text/public-text';
import { stanceOn } from '../text/stance';

const HOW_TO_TELL = 'Which command, or which result that can be observed, will show that it is done?';

/** In the order in which they are asked. Every remedy of this review is a question for the user. */
const QUESTIONS = {
  idea: { remedy: 'What should be built or changed, and why?', words: 2 },
  users: { remedy: 'Who will use it? (For a change to an existing repository, set kind to "change".)' },
  core_flows: { remedy: 'What are the two or three things that a user must be able to do?' },
  stack: { remedy: 'Which language and framework should it use?' },
  storage: { remedy: 'What must be stored, and where? "None" is an answer.', orNone: true },
  risk: { remedy: 'What is the worst that could go wrong? "None" is an answer.', orNone: true },
  verification: { remedy: HOW_TO_TELL },
} satisfies Partial<Record<keyof Brief, Need>>;
type Part = keyof typeof QUESTIONS;

const OBSERVABLE =
  /\d|["`]|\b(?:test|spec|lint|build|pass|fail|return|respond|shown?|see|display|render|print|exit|contain|match|equal|appear|list|reject|refus|redirect|receiv|sen[dt]|writ|creat|open|log|error|status|compil|identical|same|no longer|screenshot|benchmark|stor|sav|delet|arriv|first|last)(?:e|e?s|ed|ing)?\b/;
const isObservable = (criterion: string): boolean => isCommand(criterion) || OBSERVABLE.test(criterion.toLowerCase());

const isUncheckable = (criterion: string): boolean =>
  !isCommand(criterion) && (isVague(criterion) || (praises(criterion) && !isObservable(criterion)));

function judgeVerification(criteria: string[]): ReviewFinding[] {
  const findings = criteria.flatMap((criterion) =>
    isUncheckable(criterion)
      ? error('criterion_not_checkable', 'verification', `Nobody can check ${quoted(criterion)}.`, HOW_TO_TELL)
      : unfitCheck(criterion, 'verification').map((found) => ({ ...found, remedy: HOW_TO_TELL })),
  );
  // No list has every way to name a result, so whatever is particular and is not praise counts as one.
  const namesAResult = (criterion: string): boolean =>
    isObservable(criterion) || specificWords(criterion).length >= (/\b(?:is|are)\b/.test(criterion) ? 2 : 3);
  if (findings.length > 0 || criteria.length === 0 || criteria.some(namesAResult)) return findings;
  return [warning('criterion_unclear', 'verification', 'No entry names a command or a result.', HOW_TO_TELL)];
}

const DATABASES = ['postgres', 'mysql', 'mariadb', 'sqlite', 'mongo', 'dynamodb', 'firestore', 'supabase'];

/** Only an outright refusal: an idea may well tell of people without a database, or of one that it replaces. */
const turnedDown = (name: string): RegExp =>
  new RegExp(
    String.raw`(?:(?:\bnot|n't|\bnever|\bcannot) (?:use|want|using)|\b(?:avoid|no|not|without)) ${name}\w*(?! (?:access|knowledge|skills|experience))\b`,
  );

function contradictions(brief: Brief): ReviewFinding[] {
  const clash = (where: string, message: string): ReviewFinding =>
    error('contradiction', where, message, `${message} Which is right?`);
  const chosen = entriesOf([...(brief.stack ?? []), ...(brief.storage ?? [])]).join('\n');
  const storesNothing = entriesOf(brief.storage).some(
    (entry) => saysNone(entry) || /^no (?:database|storage)(?:$|[,.;:])/i.test(entry),
  );
  const databases = DATABASES.flatMap((name) => {
    const subject = new RegExp(String.raw`\b${name}`);
    if (stanceOn(chosen, subject) !== 'wanted') return [];
    if (storesNothing) return clash('storage', `Nothing is to be stored, yet the stack has ${name}.`);
    const refused = brief.kind !== 'change' && turnedDown(name).test(plain(brief.idea ?? ''));
    return refused ? clash('stack', `The idea turns ${name} down, yet the stack has it.`) : [];
  });
  const gist = (text: string): string => [...contentWords(text)].sort().join(' ');
  const flows = new Set(entriesOf(brief.core_flows).map(gist));
  const excluded = entriesOf(brief.non_goals).filter((goal) => gist(goal) !== '' && flows.has(gist(goal)));
  return [
    ...databases,
    ...excluded.map((goal) => clash('non_goals', `${quoted(goal)} is both a core flow and a non-goal.`)),
  ];
}

function judgeIdea({ idea = '', ...rest }: Brief, parts: Part[]): ReviewFinding[] {
  if (contentWords(idea).size < QUESTIONS.idea.words) return [];
  const { remedy } = QUESTIONS.idea;
  if (isVague(idea)) return [error('request_vague', 'idea', `${quoted(idea)} does not say what.`, remedy)];
  const repeats = parts.filter((part) => part !== 'idea' && plain(entriesOf(rest[part]).join(' ')) === plain(idea));
  return repeats.map((part) => error('part_repeated', part, 'This only repeats the idea.', QUESTIONS[part].remedy));
}

export function grillMe(brief: Brief, { task }: Facts): ReviewReport {
  const kind = brief.kind ?? (task?.has_repository ? 'change' : 'new_product');
  const parts: Part[] = kind === 'change' ? ['idea', 'verification'] : (Object.keys(QUESTIONS) as Part[]);
  // A maker cannot change the task's criteria, so these never block.
  const unclearInTask = (task?.acceptance_criteria ?? [])
    .filter(isUncheckable)
    .map((text) => warning('criterion_not_checkable', 'task', `Nobody can check ${quoted(text)}.`, HOW_TO_TELL));
  const reviewed = report('grill_me', [
    ...judgeIdea(brief, parts),
    ...parts.flatMap((part) => unmet(part, brief[part], QUESTIONS[part])),
    ...contradictions({ ...brief, kind }),
    ...judgeVerification(entriesOf(brief.verification)),
    ...unclearInTask,
  ]);
  return { ...reviewed, next_question: reviewed.findings[0]?.remedy };
}
