import { existsSync } from 'node:fs';
import type { Seat } from '../seats/seat-file';
import type { Seats } from '../seats/seats';
import { Readiness } from '../workflow/readiness';
import { labelOf, type Summary } from '../record/resource';
import type { Controller } from '../resources/controller';
import { messageOf } from '../system/errors';
import type { Fork, Landing, Proposing } from '../forks/fork';
import type { Forks } from '../forks/forks';
import { LaneRecord } from './lane-record';
import type { Lane, Run, Stage } from './run';
import { ANSWERS, checkFailed, conflicted, indented, sentBack, type Setback } from './setbacks';

/** How often a failed check or a conflict goes back to the seat before the user is asked. */
export const MAX_RETURNS = 3;
const MAX_RESTARTS = 5;

export const WORKING: Stage = { is: 'working', tell: null };

export interface LaneHost {
  readonly run: Run;
  /** Acts as the system, in the run's environment. */
  readonly controller: Controller;
  readonly seats: Seats;
  readonly forks: Forks;
  /** Writes the run down, and has it looked at again. */
  save(): void;
}

type At<Name> = Extract<Stage, { is: Name }>;

/**
 * Takes one lane a step further. Each step starts from what is written down and can be made twice,
 * so a window may close at any point.
 */
export class LaneDriver {
  readonly record: LaneRecord;
  fork: Fork | undefined;

  constructor(
    readonly lane: Lane,
    private readonly host: LaneHost,
  ) {
    this.record = new LaneRecord(host.controller, lane);
    this.fork = lane.fork === null ? undefined : host.forks.find(lane.fork);
  }

  /** Its to-do was closed by someone else, or the run is stopping. */
  isUnwanted(): boolean {
    if (this.lane.stage.is === 'closing') return false;
    return this.host.run.stopping || (!this.record.todo() && !this.record.isUnreadable());
  }

  async step(signal: AbortSignal): Promise<void> {
    const { stage } = this.lane;
    if (stage.is === 'closing') return this.close(stage);
    if (this.isUnwanted()) {
      if (stage.is === 'asking') await this.record.withdraw(stage.question);
      return this.move({ is: 'closing', landed: null });
    }
    const todo = this.record.todo();
    if (!todo) return;
    try {
      if (stage.is === 'working') await this.work(todo, stage, signal);
      else if (stage.is === 'asking') this.heed(todo, stage);
      else if (stage.is === 'checking') await this.land(todo, stage, signal);
      else if (this.fork) await this.record.setLanding('review');
      else this.move(WORKING);
    } catch (error) {
      if (signal.aborted) return;
      await this.ask(`${labelOf(todo)} cannot go on`, indented(messageOf(error)), this.lane.stage);
    }
  }

  move(stage: Stage, changes: Partial<Lane> = {}): void {
    Object.assign(this.lane, { stage }, changes);
    this.host.save();
  }

  private async work(todo: Summary, stage: At<'working'>, signal: AbortSignal): Promise<void> {
    const { fork } = this;
    if (!fork) return this.makeFork(todo, signal);
    const seat = this.seat();
    if (stage.tell && seat) {
      await this.record.handBack(seat.id, stage.tell);
      return this.move(WORKING);
    }
    if (todo.data.landing && !stage.tell) {
      // An agent may say that it is done, and still be writing.
      const state = seat && (this.host.seats.agentOf(seat.id)?.status() ?? seat).state;
      if (state === 'working' || state === 'waiting') return;
      return this.move({ is: 'checking', approved: null, unchecked: false });
    }
    if (!seat) await this.takeSeat(todo, fork);
  }

  private async makeFork(todo: Summary, signal: AbortSignal): Promise<void> {
    const { forks } = this.host;
    if (await forks.isolates()) {
      // Whatever was done before, in a fork that is gone, will not be in this one.
      await this.stopSeat();
      await this.record.setLanding(null);
      this.lane.seat = null;
    }
    this.fork = await forks.create({ name: labelOf(todo), durable: true, signal });
    this.move(this.lane.stage, { fork: this.fork.id });
  }

  private async takeSeat(todo: Summary, { folder }: Fork): Promise<void> {
    const { lane, host } = this;
    const last = host.seats.list().find(({ id }) => id === lane.seat);
    if (last && !last.vacated) return;
    if (lane.seat !== null && (!last?.resumable || lane.restarts >= MAX_RESTARTS)) {
      const printed = indented(last?.why ?? last?.lastPrinted ?? 'It is gone.');
      return this.ask(`${lane.seat} ended before ${labelOf(todo)} was done`, printed, lane.stage);
    }
    await this.record.setLanding(null);
    const hold = new Readiness(host.controller.environment).hold(this.record.todo() ?? todo);
    if (hold?.kind === 'claimed') return this.move({ is: 'closing', landed: null });
    if (hold) return;
    const { id } = await host.seats.start({
      kind: lane.agent,
      env: host.run.env,
      cwd: folder,
      todo: lane.todo,
      resume: last?.conversation ?? undefined,
    });
    this.move(lane.stage, { seat: id, restarts: lane.restarts + (last ? 1 : 0) });
  }

  private async land(todo: Summary, stage: At<'checking'>, signal: AbortSignal): Promise<void> {
    const { fork, host } = this;
    if (!fork) return this.move(WORKING);
    await this.record.setLanding('checking');
    const { approved, unchecked } = stage;
    const check = (!unchecked && host.run.check) || undefined;
    const n = host.controller.environment.handle(todo);
    let landing: Landing | Proposing = await fork.propose();
    if (landing.status === 'proposed') {
      const { proposal } = landing;
      if (check && approved?.merged !== proposal.merged) {
        const { passed, output } = await fork.check(proposal, check, { signal });
        if (!passed) await fork.catchUp();
        if (!passed) return this.giveBack(checkFailed(todo, n, check, output), ANSWERS.force);
      }
      if (host.run.review && approved?.work !== proposal.work && proposal.changes.length > 0) {
        return this.move({ is: 'review', proposal, unchecked });
      }
      landing = await fork.land(proposal, { signal });
    }
    if (landing.status === 'landed') {
      return this.move({ is: 'closing', landed: landing.landed.changes.map(({ path }) => path) });
    }
    if (landing.status !== 'conflict') return this.move(stage);
    await fork.catchUp();
    return this.giveBack(conflicted(todo, n, landing.conflicts));
  }

  private async giveBack({ detail, ...tell }: Setback, ...more: string[]): Promise<void> {
    const failures = this.lane.failures + 1;
    const stage: Stage = { is: 'working', tell };
    if (failures <= MAX_RETURNS) return this.move(stage, { failures });
    await this.ask(`${tell.line}, after ${failures} tries`, detail, stage, more);
  }

  private async ask(what: string, detail: string, then: Stage, more: string[] = []): Promise<void> {
    const where = this.fork ? ` Its work so far is in \`${this.fork.folder}\`.` : '';
    const brief = `${detail}\n\nAn answer in your own words goes to its agent, which tries again.${where}`;
    const options = [ANSWERS.retry, ...more, ANSWERS.skip];
    const question = await this.record.ask(`Plan run: ${what}. What now?`, brief, options);
    this.move({ is: 'asking', question, then });
  }

  private heed(todo: Summary, { question, then }: At<'asking'>): void {
    const answer = this.record.answer(question);
    if (answer === undefined) return;
    const is = (option: string): boolean => answer?.trim().toLowerCase() === option.toLowerCase();
    const afresh = { failures: 0, restarts: 0, seat: this.seat()?.id ?? null };
    if (answer === null || is(ANSWERS.skip)) {
      this.host.run.skipped.push(this.lane.todo);
      return this.move({ is: 'closing', landed: null });
    }
    if (is(ANSWERS.retry)) return this.move(then, afresh);
    if (is(ANSWERS.force)) return this.move({ is: 'checking', approved: null, unchecked: true });
    const earlier = then.is === 'working' && then.tell ? `\n\n${then.tell.text}` : '';
    const n = this.host.controller.environment.handle(todo);
    this.move({ is: 'working', tell: sentBack(todo, n, answer + earlier) }, afresh);
  }

  private async close({ landed }: At<'closing'>): Promise<void> {
    const { fork, host, lane, record } = this;
    if (landed) await record.complete(landed);
    await this.stopSeat();
    const saved = !fork || landed !== null || (await this.saveWork(fork));
    await record.setLanding(null);
    await (saved ? fork?.remove() : fork.leave());
    host.run.lanes = host.run.lanes.filter((each) => each !== lane);
    host.save();
  }

  /** Whether the fork can go with nothing lost. The to-do is told where its work is. */
  private async saveWork(fork: Fork): Promise<boolean> {
    if (!existsSync(fork.folder)) return true;
    let kept: string | null;
    try {
      kept = await fork.keep();
    } catch (error) {
      await this.record.comment(
        `Work that did not land is left in \`${fork.folder}\`, for you to remove with \`git worktree remove\`. It could not be kept in git:\n\n${indented(messageOf(error))}`,
      );
      return false;
    }
    if (kept) {
      await this.record.comment(
        `Work that did not land is kept. To have it, stage or commit your own changes, then: \`git cherry-pick -n ${kept}\``,
      );
    }
    return true;
  }

  /** Found by its to-do, as a window may have closed between starting it and writing it down. */
  private seat(): Seat | undefined {
    const { lane, host } = this;
    const seat = host.seats.list().find(({ todo, launch, state }) => {
      return todo === lane.todo && launch.env === host.run.env && state !== 'stopped';
    });
    if (seat) lane.seat = seat.id;
    return seat;
  }

  private async stopSeat(): Promise<void> {
    const id = this.seat()?.id ?? this.lane.seat;
    if (id !== null) await this.host.seats.stop(id);
  }
}
