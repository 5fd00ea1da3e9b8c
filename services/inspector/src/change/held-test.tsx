import type { Pair } from '@countersign/client/change/rows';
import type { TestView } from '@countersign/client/change/view';
import type { VNode } from 'preact';
import { Code, Words } from '../parts/text';
import { CodeLine } from './code-line';

function Version({ heading, side, pairs }: { heading: string; side: keyof Pair; pairs: Pair[] }): VNode {
  return (
    <div
      class={`version ${side}`}
      role="group"
      aria-label={side === 'old' ? 'The old test' : 'The new test'}
      style={{ gridRow: `span ${pairs.length + 1}` }}
    >
      <h4>
        <Words text={heading} />
      </h4>
      {pairs.map(({ [side]: line }) => (line ? <CodeLine row={line} /> : <div class="no-line" />))}
    </div>
  );
}

/** The old and the new test side by side, and how the old one ends. */
export function HeldTest({ test: { id, outcome, failure, versions } }: { test: TestView }): VNode {
  return (
    <section class="check held-test" aria-label="A changed test" data-row tabIndex={-1}>
      <b>
        <Words text={id} />
      </b>
      {versions && (
        <div class="versions">
          <Version heading={versions.old_heading} side="old" pairs={versions.pairs} />
          <Version heading={versions.new_heading} side="now" pairs={versions.pairs} />
        </div>
      )}
      <p>{outcome}</p>
      {failure && <Code text={failure.trim()} />}
    </section>
  );
}
