import {
  type BranchAction,
  branchActions,
  branchCommand,
  branchFacts,
  type BranchStatus,
} from '../../branches/wording';
import { counted } from '../../system/text';

const PURPOSES: Readonly<Record<BranchAction, string>> = {
  merge: 'To merge it',
  sync: 'To bring it up to date',
  pr: 'To open a pull request',
  discard: 'To discard it',
};

export function branchJson(branch: BranchStatus): object {
  const { name, base, behind, conflicts, url, todos, incoming, warnings, ci, review } = branch;
  return {
    name,
    base,
    behind,
    conflicts,
    pull_request: url,
    todos,
    incoming,
    pushed: branch.push === 'done',
    ci,
    review,
    watched: branch.isWatched,
    warnings,
    problem: branch.problem,
    notices: branch.notices,
    environment: branch.env,
  };
}

export function branchLine(branch: BranchStatus): string {
  const { name, todos, total, subject, warnings } = branch;
  const facts = [...(warnings > 0 ? [counted(warnings, 'warning')] : []), ...branchFacts(branch)];
  const landed = `${todos.length} of ${counted(total, 'to-do')} landed`;
  return `Branch ${name} (${subject}): ${[landed, ...facts].join(', ')}`;
}

/** The commands that apply to it now, the likeliest first. */
export function branchSteps(branch: BranchStatus): string[] {
  return branchActions(branch).flatMap((action) => {
    const command = branchCommand(branch, action);
    if (action === 'sync' && branch.behind + branch.incoming === 0) return [];
    if (action === 'merge' && branch.url !== null)
      return `Merge its pull request at ${branch.url}, or merge it here: ${command}`;
    if (action !== 'pr' || branch.url === null) return `${PURPOSES[action]}: ${command}`;
    if (branch.push === 'partly') return `To push it: ${command}`;
    return branch.isWatched ? [] : `To have its CI and reviews handled: ${command} --watch`;
  });
}
