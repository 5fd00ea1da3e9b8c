import { parse } from '@countersign/contracts/parse';
import { SequenceReceipt } from '@countersign/contracts/work-gate/sequence';
import { isSignedBy } from '@countersign/work-gate/receipt-signature';
import { REFUSED, UsageError } from '../errors';
import { withInputFile } from '../input-file';
import { printText } from '../output';
import { isRefusal, renderAnswer } from './render-answer';

export async function checkReceipt(file: string, key: string): Promise<void> {
  if (!/^[\w-]{43}$/.test(key)) throw new UsageError('--key must be the 43 characters of a signature’s public_key.');
  const receipt = await withInputFile(file, (given) => isSignedBy(given, key) && parse(SequenceReceipt, given));
  printText(receipt ? renderAnswer(receipt) : 'This receipt was altered, or was not signed with that key.');
  if (!receipt || isRefusal(receipt)) process.exitCode = REFUSED;
}
