import { generateKeyPairSync, verify } from 'node:crypto';
import type { DomainEvent } from '@countersign/contracts/event';
import type { Checkpoint } from '@countersign/contracts/record';
import type { Task } from '@countersign/contracts/task';
import reference from 'canonicalize';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { attest, openAttestation } from './attestation';
import { GENESIS_HASH, seal } from './chain';
import { checkExport } from './check-export';
import { inForce, signCheckpoint, worthKeeping } from './checkpoint';
import { signJson, Unproven } from './dsse';

const { privateKey, publicKey } = generateKeyPairSync('ed25519');
const time = '2027-01-01T00:00:00.000Z';
const checkpoint = (position: number, more = {}): Checkpoint => ({ position, hash: '', time, restores: [], ...more });

function exportOf(reasons: string[], key = privateKey) {
  let hash = GENESIS_HASH;
  const texts = reasons.map((reason, index) => {
    const event = { type: 'task.blocked', subject: 't', actor: 'builder', time, position: index + 1, data: { reason } };
    const sealed = seal(event as DomainEvent, hash);
    hash = sealed.hash;
    return sealed.text;
  });
  return [JSON.stringify(signCheckpoint(checkpoint(texts.length, { hash }), key)), ...texts];
}

it('seals an event as the reference implementation of RFC 8785 would write it', () => {
  const text = fc.string({ unit: 'binary' });
  const maybe = fc.option(text, { nil: undefined });
  const data = fc.dictionary(text, fc.jsonValue({ stringUnit: 'binary' }));
  const event = fc.record({ type: text, subject: maybe, actor: text, time: text, position: fc.nat(), data });
  const isCanonical = (given: object, traceparent?: string) => {
    const sealed = seal(given as DomainEvent, GENESIS_HASH, traceparent).text;
    expect(sealed).toBe(reference(JSON.parse(sealed)));
  };
  fc.assert(fc.property(event, maybe, isCanonical), { seed: 8785, numRuns: 300 });
});

describe('an export', () => {
  const reasons = fc.array(fc.oneof(fc.string({ unit: 'grapheme' }), fc.constant(',"prevhash":"')), { minLength: 1 });
  const isSound = (lines: string[]) => checkExport([lines], publicKey).then(({ ok }) => ok);

  it('is sound whatever its events say, and broken by any change to one', () =>
    fc.assert(
      fc.asyncProperty(reasons, fc.nat(), fc.nat(), fc.string(), async (said, line, column, inserted) => {
        const lines = exportOf(said);
        expect(await isSound(lines)).toBe(true);
        const index = 1 + (line % said.length);
        const [text, at] = [lines[index]!, column % lines[index]!.length];
        const changed = text.slice(0, at) + inserted + text.slice(at + 1);
        expect(await isSound(lines.with(index, changed))).toBe(changed === text);
      }),
      { seed: 5, numRuns: 100 },
    ));

  it('shows a cut tail, an added one and a recomputed chain', async () => {
    const [lines, other] = [exportOf(['a', 'b', 'c']), exportOf(['a', 'b', 'c', 'd'])];
    const faultIn = async (given: string[]) => (await checkExport([given], publicKey)).fault;
    expect(await faultIn(lines.slice(0, 3))).toMatchObject({ kind: 'cut', position: 3 });
    expect(await faultIn([...lines, other[4]!])).toMatchObject({ kind: 'edited', position: 4 });
    expect(await faultIn([lines[0]!, ...other.slice(1, 4)])).toMatchObject({ kind: 'rewritten' });
  });

  it('is refused when it is empty, unsigned or signed by another key', async () => {
    const forged = exportOf(['a'], generateKeyPairSync('ed25519').privateKey);
    for (const lines of [[], forged.slice(1), forged]) await expect(isSound(lines)).rejects.toThrow(Unproven);
  });
});

describe('checkpoints', () => {
  it('stay few, and are thinned evenly over every scale of age', () => {
    let kept: Checkpoint[] = [];
    for (let position = 1; position <= 10_000; position++) kept = worthKeeping([...kept, checkpoint(position * 1000)]);
    const ages = kept.map(({ position }) => 10_000 - position / 1000 + 1);
    expect(kept.length).toBeLessThan(30);
    expect(ages.at(-1)).toBe(1);
    expect(Math.max(...ages.slice(1).map((age, index) => ages[index]! / age))).toBeLessThanOrEqual(4);
  });

  it('are void from where a restore lost events', () => {
    const restores = [{ lost_from: 15, lost_to: 30, checkpoint_hash: '', position: 16 }];
    const all = [checkpoint(10), checkpoint(15), checkpoint(30), checkpoint(16, { restores })];
    expect(inForce(all)).toEqual([all[0], all[3]]);
  });
});

describe('an attestation', () => {
  const commit = 'c'.repeat(40);
  const claim = { claimant: 'builder', summary: 'Done.', commit, verdict: { by: 'auditor' }, result: { steps: [] } };
  const task = {
    id: 'fix',
    status: 'verified',
    repository: { name: 'shop' },
    verification_steps: [],
    disclosures: [],
    claims: [claim],
  };
  const attested = (more = {}) =>
    JSON.stringify(attest({ ...task, ...more } as unknown as Task, checkpoint(1), privateKey));

  it('is signed over the bytes that DSSE prescribes, with lengths in bytes', () => {
    const [{ sig } = { sig: '' }] = signJson('text/é', ['é'], privateKey).signatures;
    expect(verify(null, Buffer.from('DSSEv1 7 text/é 6 ["é"]'), publicKey, Buffer.from(sig, 'base64'))).toBe(true);
  });

  it('proves its own commit, repository and task, and nothing else', () => {
    const { subject } = openAttestation(attested(), publicKey, { commit, repository: 'shop', task: 'fix' });
    expect(subject).toEqual([{ name: 'shop', digest: { gitCommit: commit } }]);
    for (const expected of [
      { commit: 'd'.repeat(40) },
      { repository: 'bank' },
      { task: 'other' },
      { maxAgeSeconds: -1 },
    ])
      expect(() => openAttestation(attested(), publicKey, expected)).toThrow(Unproven);
    expect(() => openAttestation(exportOf(['a'])[0]!, publicKey, {})).toThrow('Its type');
  });

  it('does not vouch for a commit that no verifier fetched', () => {
    for (const more of [{ repository: undefined }, { claims: [{ ...claim, result: undefined }] }])
      expect(() => openAttestation(attested(more), publicKey, { commit })).toThrow('It is for no commit');
  });
});
