import type { CounterTestResult } from '@countersign/contracts/counter-test';
import { COUNTER_TEST_OUTCOMES } from '@countersign/contracts/counter-test-outcomes';
import type { VNode } from 'preact';
import { Badge, Code, Words } from '../parts/text';

function CounterTest({ test }: { test: CounterTestResult }): VNode {
  const { name, criterion, status, kept, command, files = {}, output, notes } = test;
  return (
    <div class={`check ${status === 'failed' ? 'bad' : ''}`}>
      <div class="row">
        <Badge of={status} />
        <b>{name}</b>
        <span class="muted">
          The reviewer’s test of criterion {criterion}
          {kept && ', kept from an earlier claim,'} {COUNTER_TEST_OUTCOMES[status]}
        </span>
      </div>
      <Words text={notes} />
      {output && <Code text={output} />}
      <details open={status === 'failed' || status === 'contested'}>
        <summary>Its command and files</summary>
        <Code text={command} />
        {Object.entries(files).map(([path, text]) => (
          <>
            <code>
              <Words text={path} />
            </code>
            <Code text={text} />
          </>
        ))}
      </details>
    </div>
  );
}

export function CounterTests({ tests = [] }: { tests?: CounterTestResult[] }): VNode {
  return (
    <>
      {tests.map((test) => (
        <CounterTest test={test} />
      ))}
    </>
  );
}
