import { randomBytes } from 'node:crypto';
import type { AgentSpec } from '../../agents/agent';
import { agentForRun, isSandboxed } from '../../agents/registry';
import { isKeptInGit } from '../../forks/storage/kept-work';
import type { Summary } from '../../record/resource';
import type { Environment } from '../../resources/environment';
import { Refusal } from '../../system/errors';
import { counted } from '../../system/text';
import { attemptResultOf } from '../model/attempt';
import type { Confinement, RunDecision } from '../model/events';
import { type Job, newJob, type ResumedWork } from '../model/job';
import { DEFAULT_MAX_AGENTS } from '../model/limits';
import { rivalsOf } from '../model/rivals';
import { initialRun, type Run, type RunOptions, workerNamed, workersOf } from '../model/run';
import { readProjectMemory } from '../store/project-memory';
import { allRuns } from '../store/run-files';
import { defaultCheck } from './detect-check';
import {
  agentsNamedBy,
  assertInstalled,
  inheritedFrom,
  lastRunOf,
  problemWith,
  type RunRequest,
  type StartContext,
  withDefaults,
} from './options';
import { resolveScope } from './scope';
import { chooseTarget, givenTarget, incomingJobs } from './target';

/** Checks the request, and only then makes the run's branch. */
export async function newRun(request: RunRequest, context: StartContext): Promise<Run> {
  const { environment, forks, config } = context;
  environment.record.catchUp();
  const subject = resolveScope(request, environment);
  const { label, title, plan } = subject;
  const scope = { env: request.env, plan, todos: plan ? [] : subject.todos.map(({ ref }) => ref) };
  if (!environment.isOn('todos'))
    throw new Refusal(`Cannot run ${label}: the feature "todos" is off in settings.json.`);

  const [isolated, hasCommit] = await Promise.all([forks.isolates(), forks.hasCommit()]);
  const chosen = { ...inheritedFrom(lastRunOf(environment.state, scope)), ...request.chosen };
  const suggested = defaultCheck(environment.root, config);
  const given = withDefaults(chosen, suggested?.check ?? null, hasCommit, context);
  const wanted = { ...given, named: agentsNamedBy(subject.todos, given, context.agents) };
  await assertRunnable({ label, isolated, options: wanted }, context);
  const { options, sandboxChecks, notes: sandboxNotes } = await confine(wanted, context);
  if (options.land === 'files') await forks.assertForkable();

  const { onBranch } = request;
  const { notes, ...place } = onBranch
    ? await givenTarget(onBranch, forks)
    : await chooseTarget(subject, options, context);
  const merges = place.continues && !onBranch?.purpose ? await incomingJobs(place, context) : [];
  const jobs = [...merges, ...(onBranch?.jobs.map(newJob) ?? jobsFor(subject.todos, environment))];
  const resumed = jobs.filter(({ resumes }) => resumes).length;
  const { log } = environment.record;
  return initialRun({
    ...scope,
    ...place,
    purpose: onBranch?.purpose,
    fixes: merges.map(({ todo }) => todo),
    id: `${Date.now().toString(36)}-${randomBytes(3).toString('hex')}`,
    label,
    title,
    options: isolated ? options : { ...options, atOnce: 1 },
    chosen,
    standalone: request.standalone,
    sandboxChecks,
    maxAdded: config.runs.max_added,
    maxAgents: config.runs.max_agents ?? DEFAULT_MAX_AGENTS,
    batches: !config.runs.check_each,
    isolated,
    checkFrom: suggested?.from,
    notes: [
      config.untrusted && 'The settings in vis.yml do not apply until you trust them: vis trust',
      ...sandboxNotes,
      ...notes,
      resumed > 0 && `It resumes the kept work of ${counted(resumed, 'to-do')}.`,
      ...(await forks.notes()),
      !isolated && 'This folder is not in git, so its to-dos run in place, one at a time.',
    ].filter((note) => typeof note === 'string'),
    jobs,
    read: { log: log.identity(), id: log.lastId() },
    started: Date.now(),
  });
}

/** The decision that gives a run under way these options and the agents that its to-dos name, if it lacks any. */
export async function optionsChange(
  run: Run,
  chosen: Partial<RunOptions>,
  context: StartContext,
): Promise<RunDecision | null> {
  const open = run.jobs.flatMap(
    ({ todo, end }) => (end === null && context.environment.resolve(todo)) || [],
  );
  const given = { ...run.options, ...chosen };
  const options = { ...given, named: agentsNamedBy(open, given, context.agents) };
  const lacksAgent = options.named.some(({ name }) => !workerNamed(run.options, name));
  if (!lacksAgent && Object.keys(chosen).length === 0) return null;
  if ((options.land === 'files') !== (run.options.land === 'files'))
    throw new Refusal(
      `A run cannot move between your files and a branch. Stop the run of ${run.label} first.`,
    );
  await assertRunnable({ ...run, options }, context);
  const hasNewAgent =
    lacksAgent || chosen.agents !== undefined || chosen.reviewer || chosen.escalate;
  if (!hasNewAgent) return { is: 'change', chosen };
  return { is: 'change', chosen, confined: await confine(options, context) };
}

/** Puts each agent in a sandbox, unless the user chose another mode or the machine has none. */
async function confine(
  options: RunOptions,
  { environment, variables }: StartContext,
): Promise<Confinement> {
  const notes = new Set<string>();
  const confined = async (wanted: AgentSpec): Promise<AgentSpec> => {
    const { agent, notes: own } = await agentForRun(wanted, variables);
    for (const note of own) notes.add(note);
    return agent;
  };
  const agents = await Promise.all(options.agents.map(confined));
  const named = await Promise.all(options.named.map(confined));
  const escalate = options.escalate && (await confined(options.escalate));
  const reviewer = options.reviewer && (await confined(options.reviewer));
  const confinedOptions = { ...options, agents, named, escalate, reviewer };
  const hasSandbox = workersOf(confinedOptions).some(isSandboxed);
  const sandboxChecks = hasSandbox && !readProjectMemory(environment.state).checksOutsideSandbox;
  if (hasSandbox && !sandboxChecks)
    notes.add('The check, the set-up and the hooks run outside the sandbox, as you chose earlier.');
  return { options: confinedOptions, sandboxChecks, notes: [...notes] };
}

async function assertRunnable(
  { label, isolated, options }: Pick<Run, 'label' | 'isolated' | 'options'>,
  { forks, variables }: StartContext,
): Promise<void> {
  const refuse = (why: string): never => {
    throw new Refusal(`Cannot run ${label}: ${why}.`);
  };
  const problem = problemWith(options, isolated);
  if (problem) refuse(problem);
  if (options.land !== 'files' && !(await forks.hasCommit()))
    refuse('a branch needs a git repository with a commit');
  if (options.land === 'pr' && !(await forks.hasRemote()))
    refuse('the repository has no remote to push to');
  assertInstalled(options, variables);
}

/** A job that the to-do's last run was stopped in the middle of goes on from its kept work. */
function jobsFor(todos: readonly Summary[], { state, name }: Environment): Job[] {
  const kept = new Map<string, ResumedWork | null>();
  for (const { env, jobs } of allRuns(state)) {
    for (const job of env === name ? jobs : []) {
      if (!kept.has(job.todo)) kept.set(job.todo, job.end === 'stopped' ? keptWorkOf(job) : null);
    }
  }
  return todos.map(({ ref, n, title }) => ({
    ...newJob({ todo: ref, n, title }),
    resumes: kept.get(ref) ?? null,
  }));
}

/** Of rivals that were stopped before the pick, one that had finished goes first. */
function keptWorkOf(job: Job): ResumedWork | null {
  const { attempts, resumes } = job;
  const stopped = rivalsOf(job).filter((each) => each.kept && attemptResultOf(each) === 'stopped');
  const last = stopped.find(({ submission }) => submission) ?? stopped[0] ?? attempts.at(-1);
  if (!last?.kept || !isKeptInGit(last.kept)) return resumes;
  return { ref: last.kept, submission: last.submission, ticked: last.ticked };
}
