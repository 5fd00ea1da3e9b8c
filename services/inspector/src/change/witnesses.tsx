import type { CriterionView } from '@countersign/client/change/criteria';
import type { VNode } from 'preact';
import { Words } from '../parts/text';
import { Mark } from './code-line';

export function Witnesses({ criteria }: { criteria: CriterionView[] }): VNode | null {
  if (criteria.length === 0) return null;
  return (
    <section class="stack tight" aria-label="Witnesses of each criterion">
      <h4>Witnesses of each criterion</h4>
      <ol class="criteria">
        {criteria.map(({ text, witnesses, remark }) => (
          <li>
            <Words text={text} />
            {witnesses.map((name) => (
              <div class="witness">
                <Mark status="witnessed" />
                <code>
                  <Words text={name} />
                </code>
              </div>
            ))}
            {remark && (
              <div class="witness lacking warn">
                <Words text={remark} />
              </div>
            )}
          </li>
        ))}
      </ol>
    </section>
  );
}
