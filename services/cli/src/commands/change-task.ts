import type { Input, OperationName, Output } from '@countersign/contracts/operations';
import type { Task } from '@countersign/contracts/task';
import { call } from '../connection';
import { type OutputOptions, print } from '../output';
import { renderStatus } from '../render/task';

type AboutTask = { [Name in OperationName]: Output<Name> extends Task ? Name : never }[OperationName];

/** A command's options that are fields of its operation, under the same names. */
export type Fields<Name extends OperationName, Positional extends string = never> = OutputOptions &
  Omit<Input<Name>, 'task_id' | Positional>;

/** Calls an operation that answers with its task, and prints that. */
export async function change<Name extends AboutTask>(
  name: Name,
  { json, ...input }: Input<Name> & OutputOptions,
  render = renderStatus,
): Promise<void> {
  print({ json }, (await call(name, input as Input<Name>)) as Task, render);
}
