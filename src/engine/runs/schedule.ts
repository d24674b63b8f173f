import { isDeepStrictEqual } from 'node:util';
import { type Facts, nextStep, stageOf, type Step } from './next-step';
import { isUnderWay, type Job, type Run } from './run';

/** A job, with all its facts but those that are shared out here. */
export interface Entry {
  readonly job: Job;
  readonly facts: Omit<Facts, 'place' | 'turn'>;
  /** The step that is being made for it. */
  readonly busy: Step | undefined;
}

/** A job as it is after any changes of its own, and its step. */
export interface Scheduled {
  readonly job: Job;
  readonly step: Step;
}

/** Jobs that wait for the user keep their seats and forks, so these are bounded as places are. */
export function maxUnderWay({ atOnce, isolated }: Pick<Run, 'atOnce' | 'isolated'>): number {
  return isolated ? 2 * atOnce + 2 : 1;
}

/**
 * Each job's next step, with the places and the turn shared out: first to work that is under way,
 * and then in the order of `entries`.
 */
export function schedule(
  entries: readonly Entry[],
  run: Pick<Run, 'atOnce' | 'isolated'>,
): Scheduled[] {
  const all = entries.map((entry) => {
    const { job, busy } = entry;
    const own = busy ? { job, step: busy } : settled(entry, job, job.stage === 'working', false);
    return { entry, ...own };
  });
  const count = (test: (each: Scheduled) => boolean): number => all.filter(test).length;
  const waitingFor = (kind: 'place' | 'turn', first: (job: Job) => boolean): typeof all =>
    all
      .filter(({ step }) => step.do === 'wait' && step.why?.kind === kind)
      .sort((a, b) => Number(first(b.job)) - Number(first(a.job)));

  for (const each of waitingFor('place', isUnderWay)) {
    if (count(({ job }) => job.stage === 'working') >= run.atOnce) break;
    if (!isUnderWay(each.job) && count(({ job }) => isUnderWay(job)) >= maxUnderWay(run)) break;
    Object.assign(each, settled(each.entry, each.job, true, false));
  }
  // A proposal goes stale when another lands, so one that has been made goes first.
  const [next] = waitingFor('turn', ({ progress }) => progress.is === 'proposed');
  if (next && count(({ step }) => ['propose', 'check', 'land'].includes(step.do)) === 0) {
    Object.assign(next, settled(next.entry, next.job, false, true));
  }
  return all.map(({ job, step }) => ({ job, step }));
}

/**
 * How many jobs lie in the longest chain that starts with each. `after` gives the jobs that one
 * waits for. A cycle adds nothing.
 */
export function chainLengths(
  todos: readonly string[],
  after: (todo: string) => readonly string[],
): Map<string, number> {
  const lengths = new Map(todos.map((todo) => [todo, 1]));
  const followers = new Map(todos.map((todo) => [todo, 0]));
  const before = (todo: string): string[] => after(todo).filter((each) => lengths.has(each));
  for (const earlier of todos.flatMap(before))
    followers.set(earlier, (followers.get(earlier) ?? 0) + 1);
  const ends = todos.filter((todo) => followers.get(todo) === 0);
  for (const todo of ends) {
    for (const earlier of before(todo)) {
      lengths.set(earlier, Math.max(lengths.get(earlier) ?? 1, (lengths.get(todo) ?? 1) + 1));
      followers.set(earlier, (followers.get(earlier) ?? 0) - 1);
      if (followers.get(earlier) === 0) ends.push(earlier);
    }
  }
  return lengths;
}

function settled(entry: Entry, job: Job, place: boolean, turn: boolean): Scheduled {
  const step = nextStep(job, { ...entry.facts, place, turn });
  if (step.do === 'become') return settled(entry, { ...job, ...step.job }, place, turn);
  const [stage, why] = [stageOf(job, step), step.do === 'wait' ? step.why : null];
  const same = stage === job.stage && isDeepStrictEqual(why, job.why);
  return { job: same ? job : { ...job, stage, why }, step };
}
