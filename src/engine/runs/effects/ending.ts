import { isRecordAway } from '../../workflow/away';
import { branchOf } from '../model/branch';
import type { Run } from '../model/run';
import { allRuns, findBranch } from '../store/run-files';
import { reportOf } from '../views/report';
import type { EffectContext } from './context';
import { inFiles } from './in-files';

/** Writes the report of a run whose jobs are all over, and ends it. */
export async function endRun(context: EffectContext): Promise<void> {
  const { run, forks, controller } = context;
  // A run is stopped whatever git is doing, so its files are not looked at.
  const missing = run.stopping ? [] : await forks.missing(inFiles(run, run.jobs));
  const gone = missing.map((each) => each.gone);
  const at = Date.now();
  const isRecordThere = !isRecordAway(controller.environment);
  const report = isRecordThere ? await writeReport(context, { ...run, gone, ended: at }) : null;
  const branch = findBranch(controller.environment.state, run);
  if (branch?.runs.length === 1 && !branch.hasCommits) await forks.dropBranch(branch.name);
  context.report({ type: 'Ended', at, report, gone });
}

/** A branch has one report, which each of its runs brings up to date. */
async function writeReport({ controller }: EffectContext, run: Run): Promise<string> {
  const { environment } = controller;
  const { title, body } = reportOf(run, environment);
  const runs = [...allRuns(environment.state)];
  const earlier =
    branchOf(run, runs)?.runs.findLast((each) => each.report !== null)?.report ?? null;
  const taken = runs.map((each) => each.env === run.env && each.report);
  const report = await controller.transact(({ act }) => {
    if (earlier !== null && environment.readIfThere(earlier)?.deleted === null)
      return act({ type: 'report', action: 'update', n: earlier, body });
    // An engine that died just now may have written it already.
    const written = environment
      .all('report')
      .findLast(
        (each) =>
          each.title === title &&
          !taken.includes(each.ref) &&
          Date.parse(each.created ?? '') >= run.started - 1000,
      );
    const refs = environment.resolve(run.plan)?.ref ?? null;
    return (
      written ?? act({ type: 'report', action: 'create', text: title, brief: body, set: { refs } })
    );
  });
  return report.ref;
}
