import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentSpec } from '../../agents/agent';
import { agentNamed, agentsOf, withMode } from '../../agents/registry';
import { isOpen, labelOf, type Summary } from '../../record/resource';
import {
  activeRuns,
  findRun,
  type Run,
  type RunOptions,
  runProgress,
  runView,
  startNotes,
} from '../../runs/view';
import { Refusal, UsageError } from '../../system/errors';
import { joinLines, printable } from '../../system/text';
import { todosOf } from '../../workflow/phases';
import { print, warn } from '../invocation';
import { jobLine, runJson, runLine } from '../output/runs';
import { approveForRun, offerRepositorySettings } from './before-run';
import { followWatch } from './branch';
import { type RunCommandContext, type RunCommand, runOf } from './context';
import { isOutlineFile, planFromFile, removePlan } from './plan-file';
import { follow } from './follow';
import { printOutcome } from './outcome';

const POLL_MS = 100;

/** A flag that was not given is missing, and `--no-…` gives `false`. */
interface RunFlags extends Partial<
  Pick<RunOptions, 'atOnce' | 'attempts' | 'review' | 'land' | 'preflight'>
> {
  readonly agent?: string[];
  readonly reviewer?: string | false;
  readonly escalate?: string | false;
  readonly check?: string | false;
  readonly budget?: number | false;
  readonly approve?: boolean;
  readonly detach?: boolean;
  readonly watch?: boolean;
}

/** `vis plan run` and `vis todo run`. */
export const run: RunCommand = async (context, [argument = ''], flags: RunFlags) => {
  const { environment, type, ask, variables } = context;
  if (flags.watch && flags.land !== 'pr') throw new UsageError('--watch needs --land pr.');
  const chosen = await chosenBy(context, flags);
  const isFile = type === 'plan' && isOutlineFile(context, argument);
  const given = isFile ? await planFromFile(context, argument, flags.approve === true) : argument;
  if (given === null) return 1;
  const { name: env, state } = environment;
  const away = !environment.resolve(given, type) && activeRunOf(context, given);
  const named = away
    ? []
    : (type === 'plan' ? [given] : given.split(',')).map((n) => environment.read(n, type));
  const last = away || findRun(state, (each) => named.every((one) => covers(each, env, one)));
  const isWorkLeft = named
    .flatMap((one) => (type === 'plan' ? todosOf(environment, one) : [one]))
    .some(isOpen);
  if (last?.ended && !last.stopping && !isWorkLeft) {
    const hasFailed = last.pullRequest && 'why' in last.pullRequest && !last.pullRequest.byHand;
    if (hasFailed || (flags.land === 'pr' && !last.pullRequest))
      await ask('publishBranch', last.id, false, variables);
    if (flags.watch) await ask('watchBranch', last.id, true, variables);
    return flags.watch && !flags.detach
      ? followWatch(context, last.id)
      : printOutcome(context, last.id);
  }

  const plan = type === 'plan' ? named[0] : undefined;
  // Trusted settings can change the check, which the next question shows.
  if (last?.ended !== null) await offerRepositorySettings(context);
  if (plan && !(await approveForRun(context, plan, flags.approve === true, chosen))) {
    if (isFile) await removePlan(context, plan);
    warn(`Nothing was run${isFile ? ', and the plan was not kept' : ''}.`);
    return 1;
  }
  const scope = away
    ? { plan: away.plan, todos: away.todos }
    : { plan: plan?.ref ?? null, todos: plan ? [] : named.map(({ ref }) => ref) };
  const { id, isNew } = await ask(
    'startRun',
    { ...scope, env, chosen, standalone: true },
    variables,
  );

  if (flags.watch) await ask('watchBranch', id, true, variables);
  const notes = isNew || Object.keys(chosen).length > 0 ? startNotes(runOf(context, id)) : [];
  if (flags.detach) return printRun(context, id, notes);
  for (const note of notes)
    (context.json ? process.stderr : process.stdout).write(`${printable(note)}\n`);
  return flags.watch ? followWatch(context, id) : follow(context, id);
};

export const followUp: RunCommand = async (context, [n = '', text = ''], { detach }) => {
  const { environment, ask, variables } = context;
  const { ref } = environment.read(n, 'todo');
  const id = await ask('followUp', environment.name, ref, await context.text(text), variables);
  return detach ? printRun(context, id) : follow(context, id);
};

/** `vis plan stop` and `vis todo stop`. They return once the run has ended. */
export const stop: RunCommand = async (context, [n = '']) => {
  const { environment, ask } = context;
  const { id } = runUnderWay(context, n);
  await ask('stopRun', id);
  for (let run = runOf(context, id); run.ended === null; run = runOf(context, id)) {
    const jobs = [...runProgress(run, environment).jobs.values()];
    const error = run.error ?? jobs.find(({ why }) => why?.kind === 'error')?.why?.text;
    if (error) throw new Refusal(`The run cannot stop yet, and keeps trying: ${error}`);
    await sleep(POLL_MS);
    await ask('entrust', { variables: {}, keys: {} });
  }
  const { jobs } = runView(runOf(context, id), environment);
  printRun(context, id, jobs.filter(({ kept }) => kept).map(jobLine));
};

/** `vis plan answer` and `vis todo answer`. */
export const answer: RunCommand = async (context, [n = '', choice = '', value = '']) => {
  const { id } = runUnderWay(context, n);
  await context.ask('answerRun', id, choice, await context.text(value));
  printRun(context, id);
};

function printRun(context: RunCommandContext, id: string, notes: readonly string[] = []): void {
  const view = runView(runOf(context, id), context.environment);
  print(context, runJson(view), joinLines(runLine(view), notes));
}

function runUnderWay(context: RunCommandContext, n: string): Run {
  const found = activeRunOf(context, n);
  if (found) return found;
  const subject = context.environment.read(n, context.type);
  throw new Refusal(`${labelOf(subject)} is in no run that is under way.`);
}

/** While git has the record away, a run is still known by its number. */
function activeRunOf({ environment, type }: RunCommandContext, n: string): Run | undefined {
  const subject = environment.resolve(n, type);
  return activeRuns(environment.state).find((each) =>
    subject
      ? covers(each, environment.name, subject)
      : each.env === environment.name && each.label === `${type} ${n}`,
  );
}

function covers(run: Run, env: string, { type, ref }: Summary): boolean {
  return (
    run.env === env &&
    (type === 'plan' ? run.plan === ref : run.jobs.some(({ todo }) => todo === ref))
  );
}

/** Only the options whose flags were given. */
async function chosenBy(
  { config }: RunCommandContext,
  { agent, atOnce, attempts, check, escalate, reviewer, review, land, budget, preflight }: RunFlags,
): Promise<Partial<RunOptions>> {
  if (check !== false && check?.trim() === '')
    throw new UsageError('--check needs a command. To run with no check: --no-check');
  const known = agentsOf((await config()).agents);
  const agentOf = (given: string): AgentSpec => {
    // A mode may have colons of its own, as a URL does.
    const [name = '', ...mode] = given.split(':');
    const named = agentNamed(known, name);
    return mode.length > 0 ? withMode(named, mode.join(':')) : named;
  };
  const optionalAgent = (given?: string | false): AgentSpec | null | undefined =>
    given === false ? null : given === undefined ? undefined : agentOf(given);
  const all: Partial<RunOptions> = {
    agents: agent && [...new Set(agent.flatMap((list) => list.split(',')))].map(agentOf),
    atOnce,
    attempts,
    check: check === false ? null : check?.trim(),
    reviewer: optionalAgent(reviewer),
    escalate: optionalAgent(escalate),
    review,
    land,
    budget: budget === false ? null : budget,
    preflight: preflight === false ? false : undefined,
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
}
