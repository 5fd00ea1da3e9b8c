import { type ActorIdentity, type Caller, type Identity, isService } from '@countersign/contracts/actor';
import { Problem } from '@countersign/contracts/problem';
import { admit, type Door, requireRole } from '@countersign/domain/access/admit';
import { actorBehind, requireUnexpired } from '@countersign/domain/access/credentials';
import { heldTaskOf } from '@countersign/domain/access/held-tokens';
import { type Target, targetOf } from '@countersign/domain/access/target';
import { Injectable } from '@nestjs/common';
import { Replica } from '../log/replica';
import { Writer } from '../log/writer';
import { Database } from '../store/database';
import { readNotices } from '../store/states';

/** Gives the rules of access what they need. This replica may lag behind another, so it refuses only at the head of the log. */
@Injectable()
export class Admissions {
  constructor(
    private readonly replica: Replica,
    private readonly writer: Writer,
    private readonly database: Database,
  ) {}

  /** Answers with the identity, unless it has expired, was revoked or is that of a disabled actor. */
  live(identity: ActorIdentity): Identity | Promise<Identity> {
    return this.atHead(() => {
      requireUnexpired(this.replica.installation, identity, Date.now());
      actorBehind(this.replica.installation, identity);
      return identity;
    });
  }

  /** A rule's caller is checked again in its batch, and a service cannot be revoked. Any other must be checked at the head. */
  async requireRole(identity: Identity, door: Door, kind: 'rule' | 'command' | 'query'): Promise<void> {
    if (kind === 'query' || (kind === 'command' && !isService(identity))) await this.writer.sync();
    await this.atHead(() => {
      requireUnexpired(this.replica.installation, identity, Date.now());
      requireRole(this.replica.installation, identity, door);
    });
  }

  async admit(identity: Identity, door: Door, input: object): Promise<Caller> {
    const held = heldTaskOf(identity);
    const target = held === undefined ? targetOf(door.scope, input) : ({ kind: 'task', name: held } as const);
    const located = target && { ...target, project: await this.locate(target) };
    return this.atHead(() => admit(this.replica.installation, identity, door, located));
  }

  private atHead<Answer>(check: () => Answer): Answer | Promise<Answer> {
    try {
      return check();
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return this.writer.sync().then(check);
    }
  }

  /** Nothing ever moves to another project, so only a miss can be out of date. */
  private async locate(target: Target): Promise<string | undefined> {
    return (await this.projectOf(target)) ?? this.writer.sync().then(() => this.projectOf(target));
  }

  private async projectOf({ kind, name }: Target): Promise<string | undefined> {
    const { projects, repositories } = this.replica.installation;
    if (kind === 'project') return projects.has(name) ? name : undefined;
    if (kind === 'repository') return repositories.get(name)?.project;
    if (kind === 'task') return (await this.replica.task(name))?.project;
    return (await readNotices(this.database, [name]))[0]?.project;
  }
}
