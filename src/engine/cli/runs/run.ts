import { setTimeout as sleep } from 'node:timers/promises';
import { agentNamed, agentsOf, firstInstalled, inMode } from '../../agents/registry';
import { type AgentSpec } from '../../agents/agent';
import { loadConfig } from '../../config/load';
import { isOpen, labelOf, type Summary } from '../../record/resource';
import { startNotes } from '../../runs/report';
import { commandFor, DEFAULT_AT_ONCE, type Run, type RunTerms } from '../../runs/run';
import { activeRuns, findRun } from '../../runs/run-files';
import { runView } from '../../runs/run-view';
import { Refusal } from '../../system/errors';
import { todosOf } from '../../workflow/phases';
import { print, warn } from '../invocation';
import { jobLine, runJson, runLine } from '../run-json';
import type { Context, Word } from './context';
import { account, follow } from './follow';

const LOOK_MS = 100;
const SAFEGUARDS = ['check', 'reviewer', 'review', 'budget'] as const;

type Choices = Omit<RunTerms, 'env' | 'plan' | 'todos' | 'standalone'>;

interface Options extends Partial<
  Pick<RunTerms, 'atOnce' | 'check' | 'review' | 'land' | 'budget'>
> {
  readonly agent?: string[];
  readonly reviewer?: string;
  readonly detach?: boolean;
}

/** `vis plan run` and `vis todo run`. */
export function run(type: 'plan' | 'todo'): Word {
  return async (context, [given = ''], { detach, json: _, ...chosen }) => {
    const { environment, ask, variables } = context;
    const { name, state } = environment;
    // While git has the record away, a run is still known by its number.
    const away =
      !environment.resolve(given, type) &&
      activeRuns(state).find(({ env, label }) => env === name && label === `${type} ${given}`);
    const named = away
      ? []
      : (type === 'plan' ? [given] : given.split(',')).map((n) => environment.read(n, type));
    const last = away || findRun(state, (each) => named.every((one) => covers(each, name, one)));
    const left = named
      .flatMap((one) => (type === 'plan' ? todosOf(environment, one) : [one]))
      .some(isOpen);
    if (last?.status === 'done' && !left) {
      const unpushed = last.pullRequest && 'why' in last.pullRequest && !last.pullRequest.pushed;
      if (unpushed) await ask('openPullRequest', last.id, variables);
      return account(context, runOf(context, last.id));
    }
    const isBare = Object.keys(chosen).length === 0;
    const same = type === 'plan' || last?.plan === null ? last : undefined;
    const subject = away || {
      env: name,
      plan: type === 'plan' ? (named[0]?.ref ?? null) : null,
      todos: type === 'plan' ? [] : named.map(({ ref }) => ref),
    };
    const { env, plan, todos } = subject;
    const choices = same && isBare ? choicesOf(same) : await chosenBy(context, chosen);
    const { id, isNew } = await ask(
      'startRun',
      { ...choices, env, plan, todos, standalone: true },
      variables,
    );
    const started = runOf(context, id);
    if (!isNew && !isBare)
      warn(
        `The run of ${started.label} is under way, on the terms that it began with. To change them, first: ${commandFor(started, 'stop')}`,
      );
    const dropped = isNew && same ? SAFEGUARDS.filter((key) => same[key] && !started[key]) : [];
    if (dropped.length > 0)
      warn(
        `The last run had ${dropped.map((key) => `--${key}`).join(' and ')}, and this one has not.`,
      );
    const view = runView(started, environment);
    const notes = isNew ? startNotes(started) : [];
    if (detach) return print(context, runJson(view), () => [runLine(view), ...notes].join('\n'));
    for (const note of notes) (context.json ? process.stderr : process.stdout).write(`${note}\n`);
    return follow(context, () => runOf(context, id));
  };
}

/** `vis plan stop` and `vis todo stop`. They return once the run has ended. */
export function stop(type: 'plan' | 'todo'): Word {
  return async (context, [n = '']) => {
    const { environment, ask } = context;
    const subject = environment.resolve(n, type);
    // While git has the record away, the run is still known by its number.
    const found = activeRuns(environment.state).find((each) =>
      subject
        ? covers(each, environment.name, subject)
        : each.env === environment.name && each.label === `${type} ${n}`,
    );
    if (!found)
      throw new Refusal(`${labelOf(environment.read(n, type))} is in no run that is under way.`);
    await ask('stopRun', found.id);
    while (runOf(context, found.id).ended === null) {
      const stuck = runOf(context, found.id).jobs.find(({ why }) => why?.kind === 'error');
      if (stuck) throw new Refusal(`The run cannot stop yet, and keeps trying: ${stuck.why?.text}`);
      await sleep(LOOK_MS);
      await ask('entrust', { variables: {}, keys: {} });
    }
    const view = runView(runOf(context, found.id), environment);
    print(context, runJson(view), () =>
      [runLine(view), ...view.jobs.filter(({ kept }) => kept).map(jobLine)].join('\n'),
    );
  };
}

function covers(run: Run, env: string, { type, ref }: Summary): boolean {
  return (
    run.env === env &&
    (type === 'plan' ? run.plan === ref : run.jobs.some(({ todo }) => todo === ref))
  );
}

function runOf({ environment }: Context, id: string): Run {
  const found = findRun(environment.state, (each) => each.id === id);
  if (found) return found;
  throw new Refusal('The state of the run has been deleted.');
}

function choicesOf({ agents, atOnce, check, reviewer, review, land, budget }: Run): Choices {
  return { agents, atOnce, check, reviewer, review, land, budget };
}

async function chosenBy(context: Context, options: Options): Promise<Choices> {
  const { environment, home, variables } = context;
  const config = await loadConfig(home, environment.root);
  const known = agentsOf(config.agents);
  const agentOf = (given: string): AgentSpec => {
    const [name = '', mode] = given.split(':');
    return mode === undefined ? agentNamed(known, name) : inMode(agentNamed(known, name), mode);
  };
  return {
    agents: options.agent
      ? [...new Set(options.agent)].map(agentOf)
      : [firstInstalled(known, variables)],
    atOnce: options.atOnce ?? DEFAULT_AT_ONCE,
    check: (options.check ?? config.check)?.trim() || null,
    reviewer: options.reviewer === undefined ? null : agentOf(options.reviewer),
    review: options.review ?? false,
    land: options.land ?? null,
    budget: options.budget ?? null,
  };
}
