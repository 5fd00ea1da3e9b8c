import type { Input } from '@countersign/contracts/operations';
import { workGateOperations, type WorkGateTool } from '@countersign/contracts/operations/work-gate';
import { parse } from '@countersign/contracts/parse';
import { runTool, type ToolInput } from '@countersign/work-gate/tools';
import { call } from '../connection';
import { REFUSED, UsageError } from '../errors';
import { withInputFile } from '../input-file';
import { type OutputOptions, print, printText } from '../output';
import { type Answer, isRefusal, renderAnswer } from './render-answer';
import { renderFields } from './render-fields';
import { summariseCheckout } from './summarise-checkout';

export interface GateOptions extends OutputOptions {
  task?: string;
  repo?: string;
  fields?: boolean;
}

async function answer(tool: WorkGateTool, given: Record<string, unknown>, options: GateOptions): Promise<Answer> {
  const input = {
    ...given,
    ...(options.repo !== undefined && { files: await summariseCheckout(options.repo) }),
    ...(options.task !== undefined && { task_id: options.task }),
  };
  const checked = parse(workGateOperations[tool].input, input);
  if ('task_id' in checked) return call(tool, checked as Input<WorkGateTool>);
  return runTool(tool, checked as ToolInput<WorkGateTool>, { now: new Date().toISOString() });
}

export async function runGate(tool: WorkGateTool, file: string | undefined, options: GateOptions): Promise<void> {
  const { input, kind } = workGateOperations[tool];
  if (options.fields) return printText(renderFields(input));
  const needsNoFile = options.repo !== undefined || (options.task !== undefined && kind === 'query');
  if (file === undefined && !needsNoFile && process.stdin.isTTY) {
    throw new UsageError('Name a YAML or JSON file, or pipe one in. --fields lists what it holds.');
  }
  const answered = await (file === undefined && needsNoFile
    ? answer(tool, {}, options)
    : withInputFile(file ?? '-', (given) => answer(tool, given, options)));
  print(options, answered, renderAnswer);
  if (isRefusal(answered)) process.exitCode = REFUSED;
}
