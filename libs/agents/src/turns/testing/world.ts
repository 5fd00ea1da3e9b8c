// Sessions and a person at work in one repository, with the truth about each edit, and the hook as the CLI drives it.
import type { HookAnswer } from '../../hook-protocol';
import type { AgentName } from '../../names';
import type { Look } from '../attribute';
import { isDue, isStillRejected, planClaims, shelvedAmong } from '../claims';
import { type Edit, emptyLedger, type Note, sessionOf } from '../ledger';
import type { Outcome } from '../outcome';
import { sendsBack } from '../sharing';
import { type Event, step } from '../step';
import { editsHeld, FakeGit } from './fake-git';

export interface Cast {
  agent: AgentName;
  home: string;
  hasTranscript: boolean;
}

/** From a prompt to the stop that ends it, or to the next prompt if there is none. */
interface Turn {
  by: Actor;
  roots: string[];
  edited: string[];
  commands: string[];
  isInterrupted?: boolean;
  isQuestion: boolean;
  /** How many edits there had been at its latest stop. */
  stoppedAt?: number;
}

interface Actor extends Cast {
  key: string;
  root: string;
  turn?: Turn;
  isWaiting?: boolean;
  grewAt?: number;
  isKilled?: boolean;
}

export interface Truth {
  by?: Actor;
  turn?: Turn;
  root: string;
  path: string;
  byTool: boolean;
  /** The other turns that were under way, as far as any hook had heard. */
  during: Turn[];
  isReported?: boolean;
  claims: {
    agent: AgentName;
    session: string;
    verdict: Verdict;
    /** As its own, or only in case it is. */
    wasSentBack: ReturnType<typeof sendsBack>;
    wasQuestion: boolean;
    files: string;
    with: number[];
  }[];
}

export type Verdict = 'settled' | 'held' | 'rejected';

export interface Stop {
  says: 'done' | 'nothing' | 'not done' | 'subagent';
  verdict: Verdict;
  hooks: 'one' | 'killed' | 'two at once' | 'two in a row';
}

export class World {
  readonly git = new FakeGit(['/main', '/side']);
  readonly truth = new Map<number, Truth>();
  readonly actors: Actor[];
  /** The edits that a session had made when it stopped, and that nobody had heard of when its hook said nothing. */
  readonly passedInSilence: Truth[] = [];
  /** The edits whose task was cancelled though a branch that nobody has checked out still has them. */
  readonly abandoned: Edit[] = [];
  /** How often a stop was put off while every other session had been killed. */
  waitedForTheDead = 0;
  private ledger = emptyLedger();
  private time = 0;

  constructor(cast: Cast[]) {
    this.actors = cast.map((each, index) => ({ ...each, key: `session ${index}`, root: each.home }));
  }

  isWorking = ({ turn }: Actor) => turn !== undefined && !turn.isInterrupted;

  /** The edits that are in some work tree or on some branch, and that nobody has written over. */
  surviving() {
    const held = this.git.sites.flatMap(({ files }) => editsHeld(this.git.read(files.tree)));
    return new Set(held.filter((id) => id > 0 && !this.git.overwritten.has(id)));
  }

  async start(actor: Actor, isWakeUp = false, isQuestion = false) {
    if (isWakeUp && !actor.isWaiting) return;
    if (actor.turn && !actor.isWaiting) actor.turn.isInterrupted = true;
    const prompt = `prompt ${this.time}${isQuestion ? '?' : ''}`;
    this.tell({ type: 'start', prompt, isWakeUp, ...(await this.call(actor)) });
    if (!actor.isWaiting) {
      // A session goes back to a work tree in which it has unverified work.
      const roots = [actor.home, ...sessionOf(this.ledger, actor.key).roots];
      Object.assign(actor, { root: actor.home, turn: { by: actor, roots, edited: [], commands: [] } });
    }
    if (!isWakeUp) actor.turn!.isQuestion = isQuestion;
    Object.assign(actor, { isWaiting: false, isKilled: false, grewAt: ++this.time });
  }

  async end(actor: Actor) {
    if (actor.turn) actor.turn.isInterrupted = true;
    this.tell({ type: 'end', ...(await this.call(actor)) });
    Object.assign(actor, { turn: undefined, isWaiting: false });
  }

  /** An hour passes, in which every turn is over though no hook hears of it. */
  pause() {
    for (const actor of this.actors) this.interrupt(Object.assign(actor, { isWaiting: false }));
    this.time += 3600_000;
  }

  kill(actor: Actor) {
    this.interrupt(Object.assign(actor, { isWaiting: false, isKilled: true }));
  }

  interrupt(actor: Actor) {
    if (actor.turn && !actor.isWaiting) actor.turn.isInterrupted = true;
  }

  run(actor: Actor, command: string) {
    actor.turn!.commands.push(command);
    actor.grewAt = ++this.time;
  }

  addWorkTree(actor: Actor) {
    const root = `/made ${this.time++}`;
    this.run(actor, `git worktree add ${root}`);
    this.git.addWorkTree(root, this.git.head(actor.root));
    for (const { turn } of this.actors) turn?.roots.push(root);
    actor.root = root;
  }

  /** Notes an edit that is about to be made, and answers its number. */
  edit(by: Actor | undefined, root: string, path: string, byTool = false) {
    if (by) {
      if (byTool) by.turn!.edited.push(`${root}/${path}`);
      else this.run(by, 'sed');
      by.grewAt = ++this.time;
    }
    const during = this.actors.flatMap((other) => (other !== by && other.turn) || []);
    this.truth.set(this.truth.size + 1, { by, turn: by?.turn, root, path, byTool, during, claims: [] });
    return this.truth.size;
  }

  async stop(actor: Actor, { says, verdict, hooks }: Stop) {
    const { turn } = actor;
    turn!.stoppedAt = this.truth.size;
    const firedAt = this.time + 1;
    if (says === 'subagent') this.run(actor, 'Agent');
    const said = { notDone: says === 'not done' ? 'More is to do.' : undefined, isDone: says === 'done', fields: {} };
    const fire = async (more: object, isKilled = false) => {
      const { notes } = this.ledger;
      const next = this.tell({
        type: 'stop',
        said,
        awaitsSubagent: says === 'subagent',
        ...(await this.call(actor)),
        ...more,
      });
      const isPutOff = ({ why, session }: Note) => why === 'contested' && session === actor.key;
      const isAlone = this.actors.every((other) => other === actor || other.isKilled);
      if (isAlone && this.ledger.notes.filter(isPutOff).length > notes.filter(isPutOff).length) this.waitedForTheDead++;
      if (next.do === 'reply' || isKilled) return undefined;
      const answer: HookAnswer = next.do === 'check' ? await this.check(actor, verdict) : {};
      if (answer.block) this.tell({ type: 'look', look: await this.look() });
      const replied = this.tell({ type: 'answer', session: actor.key, answer, time: ++this.time });
      return replied.do === 'reply' ? replied.reply : undefined;
    };
    const reply = await fire({}, hooks === 'killed');
    if (hooks.startsWith('two') && (await fire(hooks === 'two at once' ? { firedAt } : { hook: 'plugin' })))
      throw new Error('One stop was answered twice.');

    const paths = reply?.unchecked.map(({ path }) => path) ?? [];
    const surviving = this.surviving();
    for (const [id, edit] of this.truth) {
      const isUnheard = edit.turn === turn && surviving.has(id) && !edit.isReported && edit.claims.length === 0;
      if (isUnheard && reply && !reply.block && !reply.tell && paths.length === 0) this.passedInSilence.push(edit);
      edit.isReported ||= paths.includes(edit.path);
    }
    actor.isWaiting = says === 'subagent';
    if (!reply?.block && !actor.isWaiting) actor.turn = undefined;
  }

  private async check({ key: session, turn }: Actor, given: Verdict) {
    const state = sessionOf(this.ledger, session);
    const { claims, undone, left, lost } = await planClaims(this.git, this.ledger, session, this.git.sites, this.time);
    const ids = (edits: Edit[]) => edits.map(({ id }) => id);
    const record = (edits: Edit[], outcome: Outcome) => this.tell({ type: 'outcome', edits: ids(edits), outcome });
    for (const { edits, branch } of left) this.tell({ type: 'leave', edits: ids(edits), branch });
    let block: string | undefined;
    for (const claim of claims.filter(isDue)) {
      const { edits, base, tree } = claim;
      const isRepeated = !edits.some(({ standing }) => standing === 'fresh');
      const verdict = isRepeated ? 'rejected' : given;
      const wasSentBack = verdict === 'rejected' ? sendsBack(state, edits) : 'no';
      const inBase = editsHeld(this.git.read(base.tree));
      const claimed = editsHeld(this.git.read(tree)).filter((id) => !inBase.includes(id));
      const made = { agent: state.agent, session, verdict, wasSentBack, wasQuestion: turn!.isQuestion };
      for (const id of isRepeated ? [] : claimed)
        this.truth.get(id)?.claims.push({ ...made, files: base.tree + tree, with: claimed });
      this.tell({ type: 'claim', edits: ids(edits), task: 'task', commit: tree });
      record(edits, verdict === 'rejected' && wasSentBack === 'no' ? 'settled' : verdict);
      if (wasSentBack !== 'no') block = 'rejected';
    }
    for (const claim of claims) if (!isDue(claim) && !isStillRejected(claim)) record(claim.edits, 'paused');
    const shelved = shelvedAmong(this.git.sites).map(({ files }) => this.git.read(files.tree));
    this.abandoned.push(...lost.filter(({ task, path, to }) => task && shelved.some((tree) => tree[path] === to)));
    record(undone, 'settled');
    record(lost, 'lost');
    return { block, tell: claims.length + left.length > 0 ? 'a verdict, or that there is none' : undefined };
  }

  private tell(event: Event) {
    const { ledger, next } = step(this.ledger, event);
    this.ledger = ledger;
    return next;
  }

  private async call({ key: session, agent, home: root }: Actor) {
    return { session, agent, root, hook: 'settings', firedAt: ++this.time, look: await this.look() };
  }

  private async look(): Promise<Look> {
    const conduct: Look['conduct'] = {};
    for (const actor of this.actors) {
      const { edited = [], commands = [] } = actor.turn ?? {};
      const { grewAt } = actor;
      if (actor.hasTranscript) conduct[actor.key] = { edited, commands, grewAt, logsCalls: true, isMidCall: false };
      actor.grewAt = undefined;
    }
    const gone = this.actors.filter(({ isKilled }) => isKilled).map(({ key }) => key);
    return { time: ++this.time, conduct, gone, ...(await this.git.look()) };
  }
}
