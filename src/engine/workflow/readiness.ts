import { isOpen, labelOf, listField, textField, type Summary } from '../record/resource';
import type { Environment } from '../resources/environment';
import { groupBy } from '../system/group-by';
import { byPlace, phaseOf, planOf } from './phases';
import { RunClaims } from './run-claims';

/** What keeps a to-do from being ready. `why` completes "todo 4 …". */
export type Hold =
  | { readonly kind: 'closed' | 'blocked' | 'run'; readonly why: string }
  | { readonly kind: 'claimed'; readonly why: string; readonly seat: string | null }
  /** `on` is what it waits for. `approval` and `question` wait for the user. */
  | {
      readonly kind: 'question' | 'after' | 'approval' | 'plan' | 'phase';
      readonly why: string;
      readonly on: string;
    };

/** Where a to-do stands, in one word. */
export type TodoState = 'ready' | 'doing' | 'queued' | 'blocked' | 'held' | 'done' | 'deleted';

const RANKS: Readonly<Record<string, number>> = { low: 0, normal: 1, high: 2, critical: 3 };

export function rankOf(todo: Summary): number {
  return RANKS[textField(todo, 'priority') ?? ''] ?? 1;
}

/** Which to-dos may start, as the record stands when this is made. Make one per question asked. */
export class Readiness {
  readonly runs: RunClaims;
  private readonly claims: Map<string, Summary[]>;
  private readonly questions: Map<string, Summary[]>;
  /** By plan and phase. */
  private readonly plans = new Map<string, Record<number, Hold | null>>();
  /** By plan. */
  private readonly changeTests = new Map<string, (todo: Summary) => boolean>();

  constructor(private readonly environment: Environment) {
    this.runs = new RunClaims(environment);
    this.claims = this.byTodo('work');
    this.questions = this.byTodo('question');
  }

  /** The open work that claims a to-do. Of seats that try it at once, each has its own. */
  claimOn(todo: Summary, seat?: string | null): Summary | undefined {
    const isRival = this.runs.isRival(todo, seat);
    return this.claimsOn(todo).findLast((work) => !isRival || textField(work, 'seat') === seat);
  }

  claimsOn(todo: Summary): readonly Summary[] {
    return this.claims.get(todo.ref) ?? [];
  }

  /** `null` if it is ready for `seat`, which is `null` for the user. With no seat, any claim holds, and no run. */
  hold(todo: Summary, seat?: string | null): Hold | null {
    const claim = isOpen(todo) && seat !== undefined && this.runs.on(todo, seat);
    if (!claim || (claim.is === 'working' && seat === claim.seat))
      return this.holdInRun(todo, seat);
    return {
      kind: 'run',
      why: claim.is === 'landing' ? 'is done in a fork, and has yet to land' : 'belongs to a run',
    };
  }

  /** What holds it besides its run. */
  holdInRun(todo: Summary, seat?: string | null): Hold | null {
    if (!isOpen(todo)) return { kind: 'closed', why: 'is closed' };
    const question = this.questions.get(todo.ref)?.at(-1);
    if (question)
      return {
        kind: 'question',
        why: `waits for an answer to ${labelOf(question)}`,
        on: question.ref,
      };
    const blocked = textField(todo, 'blocked');
    if (blocked !== null) return { kind: 'blocked', why: `is blocked: ${blocked}` };
    return (
      this.claimHold(todo, seat) ??
      this.planHold(todo) ??
      this.changeHold(todo) ??
      this.afterHold(todo)
    );
  }

  /** What a to-do is now, and why it is not ready. */
  stateOf(todo: Summary): { state: TodoState; why?: string } {
    if (!isOpen(todo)) return { state: todo.deleted === null ? 'done' : 'deleted' };
    const claim = this.runs.on(todo);
    const hold = this.hold(todo) ?? (claim && this.hold(todo, null));
    if (!hold) return { state: 'ready' };
    const { kind, why } = hold;
    if (kind === 'run') return { state: claim?.is === 'queued' ? 'queued' : 'doing', why };
    if (kind === 'claimed') return { state: 'doing', why };
    return { state: kind === 'blocked' ? 'blocked' : 'held', why };
  }

  /** The most urgent ready to-do, and of those the oldest, or the first in its plan's outline. */
  next(seat: string | null, among: (todo: Summary) => boolean = () => true): Summary | null {
    let best: Summary | null = null;
    let bestRank = -1;
    for (const todo of this.environment.all('todo')) {
      if (!isOpen(todo)) continue;
      const rank = rankOf(todo);
      // A plan holds its to-dos by the thousand, and is the quickest hold to look up.
      const isEarlier =
        best && todo.data.order && todo.data.plan === best.data.plan && byPlace(todo, best) < 0;
      if (rank < bestRank || (rank === bestRank && !isEarlier)) continue;
      if (this.planHold(todo) || !among(todo) || this.hold(todo, seat)) continue;
      [best, bestRank] = [todo, rank];
    }
    return best;
  }

  private claimHold(todo: Summary, seat: string | null | undefined): Hold | null {
    const claim = this.claimOn(todo);
    const holder = claim && textField(claim, 'seat');
    if (holder === undefined || holder === seat) return null;
    if (seat !== undefined && this.runs.isRival(todo, holder)) return null;
    return { kind: 'claimed', why: `is claimed by ${holder ?? 'the user'}`, seat: holder };
  }

  private afterHold(todo: Summary): Hold | null {
    for (const ref of listField(todo, 'after')) {
      const earlier = this.environment.resolve(ref, 'todo');
      if (earlier && isOpen(earlier))
        return { kind: 'after', why: `comes after ${labelOf(earlier)}`, on: earlier.ref };
      // One that is gone holds nothing; one that is broken or ambiguous may well be open.
      if (!earlier && this.environment.mayExist(ref, 'todo')) {
        return { kind: 'after', why: `comes after ${ref}, which is broken or ambiguous`, on: ref };
      }
    }
    return null;
  }

  private planHold(todo: Summary): Hold | null {
    const named = todo.data.plan;
    if (typeof named !== 'string') return null;
    const phases = this.plans.get(named) ?? {};
    const known = phases[phaseOf(todo)];
    if (known !== undefined) return known;
    this.plans.set(named, phases);
    return (phases[phaseOf(todo)] = this.readPlanHold(todo, named));
  }

  private changeHold(todo: Summary): Hold | null {
    const plan = todo.ref !== '' && planOf(this.environment, todo);
    if (!plan) return null;
    const hasChanged =
      this.changeTests.get(plan.ref) ?? this.environment.approvals.changeTest(plan);
    this.changeTests.set(plan.ref, hasChanged);
    if (!hasChanged(todo)) return null;
    return {
      kind: 'approval',
      why: `has changed since ${labelOf(plan)} was approved`,
      on: plan.ref,
    };
  }

  private readPlanHold(todo: Summary, named: string): Hold | null {
    const plan = planOf(this.environment, todo);
    if (!plan)
      return { kind: 'plan', why: `belongs to ${named}, which cannot be found`, on: named };
    const held = (kind: 'plan' | 'approval' | 'phase', which: string): Hold => {
      return { kind, why: `belongs to ${labelOf(plan)}, which ${which}`, on: plan.ref };
    };
    const status = plan.deleted === null ? textField(plan, 'status') : 'deleted';
    if (status === 'proposed' || status === 'paused') return held('approval', `is ${status}`);
    if (status !== 'approved')
      return held('plan', status === 'draft' ? 'is a draft' : `is ${status}`);
    const approval = this.environment.approval(plan);
    if (approval === 'changed') return held('approval', 'has changed since approval');
    if (approval === 'none') return held('approval', 'was approved elsewhere, and not yet here');
    const early = this.environment.isOn('plans') && phaseOf(todo) > phaseOf(plan);
    return early ? held('phase', `is still at phase ${phaseOf(plan)}`) : null;
  }

  private byTodo(type: string): Map<string, Summary[]> {
    return groupBy(
      this.environment.open(type),
      (each) => this.environment.resolve(textField(each, 'todo'), 'todo')?.ref,
    );
  }
}
