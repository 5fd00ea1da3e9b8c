import type { ContractStep } from '@countersign/contracts/step';
import type { Task } from '@countersign/contracts/task';
import type { VNode } from 'preact';
import { Panel } from '../parts/panel';
import { Badge, Code, Words } from '../parts/text';
import { Artifact } from './artifact';

export function Criteria({ criteria }: { criteria: string[] }): VNode {
  return (
    <ol class="criteria">
      {criteria.map((criterion) => (
        <li>
          <Words text={criterion} />
        </li>
      ))}
    </ol>
  );
}

function Step({ task, step }: { task: Task; step: ContractStep }): VNode {
  return (
    <div class="stack tight">
      <div class="row">
        <Badge of={'digest' in step ? 'hidden' : step.type} />
        <b>
          <Words text={step.name} />
        </b>
        {step.soft && <span class="muted">soft</span>}
        {'proves' in step && step.proves?.map((number) => <span class="muted">proves criterion {number}</span>)}
        {(task.combines ? step.by_maker : task.makers.includes(step.author)) && (
          <Badge of="written by a maker" tone="warn" />
        )}
      </div>
      {'digest' in step ? (
        <Artifact label="The step, if you may read it" task_id={task.id} digest={step.digest} />
      ) : (
        <Code text={[step.command, ...[step.expect ?? []].flat().map((each) => `expect ${each}`)].join('\n')} />
      )}
    </div>
  );
}

export function Contract({ task }: { task: Task }): VNode {
  const { description, acceptance_criteria, verification_steps, verify_by, kind, waivers = [] } = task;
  return (
    <Panel
      title="Contract"
      aside={`${kind ? `${kind}, ` : ''}judged by ${verify_by === 'both' ? 'steps and review' : verify_by}`}
    >
      <div class="stack">
        {description && <Words text={description} />}
        <Criteria criteria={acceptance_criteria} />
        {verification_steps.map((step) => (
          <Step task={task} step={step} />
        ))}
        {waivers.map(({ code, path, reason, by }) => (
          <div class="row">
            <Badge of={`${code} waived`} tone="warn" />{' '}
            <Words text={`by ${by}${path ? ` in ${path}` : ''}: ${reason}`} />
          </div>
        ))}
      </div>
    </Panel>
  );
}
