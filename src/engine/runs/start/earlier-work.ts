import type { Forks } from '../../forks/forks';
import { isOpen, type Summary } from '../../record/resource';
import type { Environment } from '../../resources/environment';
import { Refusal } from '../../system/errors';
import { prerequisitesOf } from '../facts';
import { jobLabel, landingsOf } from '../model/job';
import { allRuns } from '../store/run-files';

export interface Unmerged {
  readonly branch: string;
  readonly from: string | null;
}

/**
 * The branches, not merged yet, that hold the done to-dos of the plan and those that `todos` come
 * after. Refuses where such work is on no branch, as the run would go on without it.
 */
export async function unmergedWork(
  environment: Environment,
  { plan, todos }: { plan: string | null; todos: readonly Summary[] },
  forks: Forks,
): Promise<Unmerged[]> {
  const needed = new Set(todos.flatMap((todo) => prerequisitesOf(environment, todo)));
  const found = new Map<string, Unmerged>();
  const counted = new Set<string>();
  for (const { env, target, jobs, from, plan: its } of allRuns(environment.state)) {
    if (env !== environment.name) continue;
    const landings = jobs
      .filter(
        ({ todo }) => !counted.has(todo) && ((plan !== null && its === plan) || needed.has(todo)),
      )
      .filter(({ todo }) => [environment.resolve(todo)].some((each) => each && !isOpen(each)))
      .flatMap((job) => landingsOf(job).map((landing) => ({ ...landing, job })))
      .sort((a, b) => a.at - b.at);
    for (const { job } of landings) counted.add(job.todo);
    const [first, last] = [landings[0], landings.at(-1)];
    if (target.to !== 'branch' || !first || !last?.commit) continue;
    const { branch } = target;
    if ((await forks.contains(null, last.commit)) || (await forks.presenceOf(last)) === 'in')
      continue;
    const tip = await forks.tip(branch);
    const isOnBranch =
      tip !== null &&
      ((await forks.contains(branch, last.commit)) || (await forks.presenceOf(last, tip)) === 'in');
    if (isOnBranch) found.set(branch, { branch, from });
    else if (found.size === 0 && (await forks.presenceOf(first)) === 'out') {
      throw new Refusal(
        `${jobLabel(first.job)} is done, but its work is not here, nor on ${branch}. If that was merged elsewhere, pull first. To go on from it: git branch -f ${branch} ${last.commit.slice(0, 12)}.`,
        { hint: 'To do it again', command: `vis todo reopen ${first.job.n}` },
      );
    }
  }
  return [...found.values()];
}
