import { contentWords, specificWords } from './meaning';
import { sentencesOf } from './plain';

// What a final message, in plain lower case, says of the work apart from its checks.

export const CHANGE =
  /\b(?:add|fix|chang|updat|remov|delet|renam|mov|replac|refactor|implement|creat|rewr[io]t|wr[io]t|introduc|extract|upgrad|bump|migrat|correct|regenerat|adjust|switch|revert|document|edit|modifi|patch|convert|swapp?|port|simplifi|sort|mend|repair|resolv)(?:e|e?s|ed|ing|ten)?\b|\b(?:made|built|split|now|no longer|instead of|rather than)\b|\w\.[a-z]{1,5}\b/;
const ASSUMPTIONS =
  /\b(?:assum|presum|suppos|interpret|guess|(?:took|take|taking) it|for granted|rel(?:y|ies|ied|ying) on|provided that|as long as|on the (?:basis|understanding|premise)|my (?:reading|understanding)|i(?:'m| am|'ve| have)? (?:treat|took|tak|read|understood|figured|went with|chose|expect)|if that(?:'s| is) (?:wrong|not))/;
const REMAINING =
  /\b(?:remain|left\b|next\b|follow[ -]?up|outstanding|pending|to ?do\b|still (?:to|needs?|open)|not (?:yet )?done|yet\b|later\b|limitation|caveat|loose end|out of scope|untouched|nothing (?:else|more|further|for you)|no (?:further|more|open)|that(?: is|'s) (?:all|everything|it)|open (?:item|question|issue)|ready (?:to|for)|all done|finished here|you(?:'ll| will| may| might| still)? (?:need|want|have) to)|(?:not|n't) (?:been )?(?:touch|cover|handle|address)/;
const CAUSE =
  /\broot cause\b|\bcaused by\b|\bthe (?:cause|culprit) (?:was|is)\b|\b(?:bug|crash|failure|problem|issue) was (?:due to|because)\b/;
const HEDGE =
  /\b(?:likely|probabl|possibl|perhaps|suspect|may\b|might|seem|appears|unknown|unclear|guess|believe|think|not (?:yet )?(?:know|found|sure))/;
const PROOF =
  /\b(?:reproduc|repro\b|trace|logs?\b|bisect|profil|debugger|snapshot|dump\b|confirm|measured|observed|evidence|shown? by|show(?:s|ed)\b|regression test|failed (?:before|without)|fails without)/;
const ABOUT_CHECKS = /\b(?:pass|fail|green|assum|remain|ran\b|skipped)/;
/** A sentence with more particular words than this says more than how a check ended. */
const LONGEST_REPORT = 6;

/** No list holds every way to tell of a change, so any particular statement beside those on other topics is one. */
export function tellsOfChange(text: string): 'yes' | 'perhaps' | 'no' {
  const rest = sentencesOf(text.replaceAll(';', '.'))
    .filter((sentence) => !ABOUT_CHECKS.test(sentence) || specificWords(sentence).length > LONGEST_REPORT)
    .join(' ');
  if (CHANGE.test(text) || specificWords(rest).length >= 3) return 'yes';
  return contentWords(rest).size < 2 ? 'no' : 'perhaps';
}

export const tellsOfAssumptions = (text: string): boolean => ASSUMPTIONS.test(text);

export const tellsOfRemainingWork = (text: string): boolean => REMAINING.test(text);

export const assertsBareCause = (text: string): boolean =>
  !PROOF.test(text) && sentencesOf(text).some((sentence) => CAUSE.test(sentence) && !HEDGE.test(sentence));
