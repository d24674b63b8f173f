import { setTimeout as sleep } from 'node:timers/promises';
import { assertIdle, mergeIntoBase, mergeTargetOf } from '../../branches/merge';
import { statusOfBranch } from '../../branches/status';
import { readWatch } from '../../branches/watch-file';
import { branchCommand, branchProblems, type BranchStatus } from '../../branches/wording';
import { hasUncommittedRecord } from '../../host/commit-record';
import { labelOf } from '../../record/resource';
import {
  allRuns,
  type Branch,
  branchesOf,
  branchOf,
  runUnderWayOn,
  unseenWarnings,
} from '../../runs/view';
import { leaseHolder } from '../../service/lease';
import { Refusal } from '../../system/errors';
import { counted, joinLines, visible } from '../../system/text';
import { canConfirm, confirm } from '../confirm';
import { print, warn } from '../invocation';
import { branchJson, branchLine } from '../output/branches';
import { type RunCommand, type RunCommandContext, runOf } from './context';
import { follow, followToEnd, logLine } from './follow';
import { pullRequestLines } from './outcome';

const POLL_MS = 300;
const REMEDIES = {
  sync: ['To have an agent resolve that', 'sync', ''],
  'sync-local': ['To merge your own, unpushed base into it', 'sync', ' --local'],
  stash: ['To stash them and merge', 'merge', ' --stash'],
} as const;

/** `vis plan sync` and `vis todo sync`. */
export const sync: RunCommand = async (context, [n = ''], { local, detach }) => {
  const branch = branchNamedBy(context, n);
  const id = await context.ask('syncBranch', branch.last.id, local === true, context.variables);
  if (id !== null && !detach) return follow(context, id);
  const status = await statusOf(context, branch);
  print(
    context,
    branchJson(status),
    `${branch.name} is ${id === null ? 'up to date' : 'being synced'}.`,
  );
  return 0;
};

/** `vis plan merge` and `vis todo merge`. */
export const merge: RunCommand = async (context, [n = ''], { stash }) => {
  const branch = branchNamedBy(context, n);
  const status = await statusOf(context, branch);
  assertIdle(status);
  await mergeTargetOf(status, context.forks);
  const unseen = unseenWarnings(branch.last, context.environment);
  for (const { job, warning } of unseen)
    warn(`Warning, ${job.label}: ${visible(warning.text)} (vis todo diff ${job.n})`);
  const question = `You have not looked at ${counted(unseen.length, 'warning')}. Merge anyway?`;
  if (unseen.length > 0 && canConfirm(context) && !(await confirm(question))) return 1;
  const outcome = await mergeIntoBase(status, context.forks, { stash: stash === true });
  if (outcome.status === 'blocked') {
    const [hint, action, option] = REMEDIES[outcome.remedy];
    const command = branchCommand(status, action) + option;
    throw new Refusal(`Nothing was merged. ${outcome.reason}`, { hint, command });
  }
  const { into, note } = outcome;
  const lines = [
    `Merged ${branch.name} into ${into}.`,
    note,
    (await hasUncommittedRecord(context.environment.root)) &&
      'To commit its plan and report too: vis commit',
  ];
  print(context, { branch: branch.name, into }, lines.filter(Boolean).join('\n'));
  return 0;
};

/** `vis plan discard` and `vis todo discard`. */
export const discard: RunCommand = async (context, [n = '']) => {
  const { name, last, url } = branchNamedBy(context, n);
  const commit = await context.ask('discardBranch', last.id);
  const deleted = `Deleted ${name}, and opened its to-dos again. To see its commits again: git branch discarded ${commit.slice(0, 12)}`;
  const left = url !== null && `Its pull request is left as it is: ${url}`;
  print(context, { branch: name, commit }, joinLines(deleted, left));
};

/** `vis plan pr` and `vis todo pr`. */
export const pullRequest: RunCommand = async (
  context,
  [n = ''],
  { watch, detach, withUnpushed },
) => {
  const { ask, variables } = context;
  const branch = branchNamedBy(context, n);
  const { id } = branch.last;
  if (watch === false) {
    await ask('watchBranch', id, false, variables);
    const status = await statusOf(context, branch);
    return print(context, branchJson(status), `${branch.name} is no longer watched.`);
  }
  // A run that is under way on a pull request pushes by itself.
  if (!(watch && branch.url !== null && runUnderWayOn(branch))) {
    let result = await ask('publishBranch', id, withUnpushed === true, variables);
    if ('unpushed' in result && canConfirm(context)) {
      warn(result.why);
      if (!(await confirm('Publish them too?'))) return 1;
      result = await ask('publishBranch', id, true, variables);
    }
    const status = await statusOf(context, branch);
    const lines = pullRequestLines(context, runOf(context, id), result, status);
    if (!watch || detach || !('url' in result))
      print(context, branchJson(status), lines.join('\n'));
    else logLine(context, lines.join('\n'));
    if (!('url' in result)) return result.byHand && !watch ? 0 : 1;
  }
  if (!watch) return 0;
  await ask('watchBranch', id, true, variables);
  return detach ? 0 : followWatch(context, id);
};

/** Shows a watch, and the runs that it starts, until it ends. The exit code is 0 if the pull request was merged or closed. */
export async function followWatch(context: RunCommandContext, run: string): Promise<number> {
  const { state } = context.environment;
  const said = new Set<string>();
  let last = { watch: '', line: '' };
  for (let isFirst = true; ; isFirst = false, await sleep(POLL_MS)) {
    const branch = branchOf(runOf(context, run), allRuns(state));
    if (!branch) return 1;
    const underWay = runUnderWayOn(branch);
    if (underWay && !(await followToEnd(context, underWay.id))) return 1;
    const watch = readWatch(state, branch.id);
    if (watch.isOn && !leaseHolder(state))
      await context.ask('entrust', { variables: { [branch.id]: context.variables }, keys: {} });
    if (!underWay && JSON.stringify(watch) === last.watch) continue;
    const status = await statusOf(context, branch);
    if (isFirst && watch.isOn)
      logLine(
        context,
        `Watching. It goes on after Ctrl+C. To end it: ${branchCommand(status, 'pr')} --no-watch`,
      );
    const line =
      status.standing === 'unmerged' ? branchLine(status) : `${branch.name} is ${status.standing}.`;
    if (line !== last.line) logLine(context, line);
    for (const notice of branchProblems(status).filter((each) => !said.has(each))) {
      said.add(notice);
      logLine(context, notice);
    }
    last = { watch: JSON.stringify(watch), line };
    if (watch.isOn) continue;
    print(context, branchJson(status));
    return watch.problem === null ? 0 : 1;
  }
}

/** The newest branch with work of that plan or to-do. */
export function branchNamedBy({ environment, type }: RunCommandContext, n: string): Branch {
  const subject = environment.read(n, type);
  const own = branchesOf(allRuns(environment.state)).filter(({ runs }) =>
    runs.some(
      ({ env, plan, jobs }) =>
        env === environment.name &&
        (plan === subject.ref || jobs.some(({ todo }) => todo === subject.ref)),
    ),
  );
  const branch = own.find(({ jobs }) => jobs.some(({ landed }) => landed?.commit)) ?? own[0];
  if (branch) return branch;
  throw new Refusal(`No run has put ${labelOf(subject)} on a branch.`, {
    hint: 'To run it',
    command: `vis ${type} run ${environment.handle(subject)} --land branch`,
  });
}

async function statusOf(context: RunCommandContext, { last }: Branch): Promise<BranchStatus> {
  const status = await statusOfBranch(runOf(context, last.id), context.environment, context.forks);
  if (status) return status;
  throw new Refusal('That run landed in your files, and has no branch.');
}
