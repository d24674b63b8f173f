import type { Job, Run, Why } from './run';

/**
 * A run that has not ended is `running` while anything will move by itself. `busy` says that a step
 * is being made.
 */
export function statusOf(
  { jobs }: Run,
  pause: Why | null,
  busy: boolean,
): Pick<Run, 'status' | 'why'> {
  const moves = ({ stage, why }: Job): boolean =>
    stage === 'working' || stage === 'checking' || why?.ends === true;
  const open = jobs.filter(({ progress }) => progress.is !== 'over');
  if (busy || jobs.some(moves) || (open.length === 0 && !pause))
    return { status: 'running', why: pause };
  // Jobs that need the user speak for themselves. Otherwise something outside the run holds it.
  const plan = open.find(({ why }) => why?.kind === 'plan')?.why;
  const speaks = open.some(({ stage }) => stage === 'parked' || stage === 'review');
  return { status: 'waiting', why: pause ?? plan ?? (speaks ? null : (open[0]?.why ?? null)) };
}
