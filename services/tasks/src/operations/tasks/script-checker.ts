import { invalid } from '@countersign/contracts/parse';
import type { Step } from '@countersign/contracts/step';
import { Injectable } from '@nestjs/common';
import { JobThread } from '@countersign/runtime/job-thread';

export interface Script {
  pointer: string;
  text: string;
}

const DEADLINE_SECONDS = 30;

/** Only a script with an `&&` and more than one statement can hold a guard, so no other is parsed. */
const needsParsing = (text: string): boolean => text.includes('&&') && /[;\n]/.test(text.trim());

/** The commands of those steps that need a look. */
export const scriptsOf = (steps: Step[] | undefined, pointer: string): Script[] =>
  (steps ?? []).flatMap(({ type, command }, index) =>
    type !== 'http' && needsParsing(command) ? { pointer: `${pointer}/${index}/command`, text: command } : [],
  );

/** Refuses shell scripts whose meaning is in doubt. The parser runs in a thread, which gives its memory back. */
@Injectable()
export class ScriptChecker {
  private readonly thread = new JobThread<string[], (string | undefined)[]>('check-scripts', DEADLINE_SECONDS);

  async check(given: Script[]): Promise<void> {
    const scripts = given.filter(({ text }) => needsParsing(text));
    if (scripts.length === 0) return;
    const mistakes = await this.thread.run(scripts.map(({ text }) => text));
    const errors = scripts.flatMap(({ pointer }, index) => {
      const detail = mistakes[index];
      return detail ? { detail, pointer } : [];
    });
    if (errors.length > 0) throw invalid(errors);
  }
}
