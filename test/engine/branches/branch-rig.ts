import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unmergedBranches } from '../../../src/engine/branches/status';
import { readWatch } from '../../../src/engine/branches/watch-file';
import { allRuns, type RunOptions } from '../../../src/engine/runs/view';
import { FAKE, type FakeTurn } from '../../support/fake-agent';
import { fakeRig, worker } from '../../support/fake-rig';
import { github } from '../../support/github';
import { git, writeFiles } from '../../support/scratch';

export const BRANCH = 'vis/build-it';

type Work = (n: number, turn: FakeTurn) => Record<string, string> | undefined;

/** Keeps both sides of a conflict in `shared.txt`. */
function resolved(cwd: string) {
  const path = join(cwd, 'shared.txt');
  const text = existsSync(path) ? readFileSync(path, 'utf8') : '';
  return text.includes('<<<<<<<')
    ? { 'shared.txt': text.replace(/^[<=>]{7}.*\n/gm, '') }
    : undefined;
}

/** A repository on GitHub, with a plan whose first to-do writes `shared.txt`. */
export async function branchRig(work: Work = () => undefined, files: Record<string, string> = {}) {
  const prompts: string[] = [];
  const rig = await fakeRig({
    config: { runs: { watch_seconds: 1 } },
    script: worker((n, turn) => {
      prompts.push(turn.news);
      const own = n === 1 ? { 'shared.txt': 'ours\n' } : { [`${n}.txt`]: `${n}\n` };
      return work(n, turn) ?? resolved(turn.agent.launch.cwd) ?? own;
    }),
  });
  const commit = (changed: Record<string, string>, subject: string) => {
    writeFiles(rig.root, changed);
    git(rig.root, 'add', '--', ...Object.keys(changed));
    git(rig.root, 'commit', '-qm', subject);
    return git(rig.root, 'rev-parse', 'HEAD');
  };
  commit({ 'shared.txt': 'base\n', ...files }, 'Share');
  const hub = await github();
  hub.connect(rig.root);
  const variables = { ...hub.env, HOME: rig.home };
  const { state } = rig.engine.workspace;
  const firstRun = () => [...allRuns(state)].at(-1)!.id;
  const start = (chosen: Partial<RunOptions> = {}) =>
    rig.engine.ask(
      'startRun',
      {
        env: 'main',
        plan: '1',
        todos: [],
        standalone: false,
        chosen: { agents: [FAKE], check: '! grep -rs BUG *.txt', ...chosen },
      },
      variables,
    );
  return Object.assign(rig, {
    hub,
    prompts,
    commit,
    startWith: start,
    async landed(chosen: Partial<RunOptions> = {}, todos: number[][] = [[], []]) {
      await rig.plan(todos);
      await start(chosen);
      return rig.ended();
    },
    branch: async () => (await unmergedBranches(rig.engine.environment))[0],
    async sync(local = false) {
      const id = await rig.engine.ask('syncBranch', firstRun(), local, variables);
      return id === null ? null : rig.ended();
    },
    publish: (withUnpushed = false, more = {}) =>
      rig.engine.ask('publishBranch', firstRun(), withUnpushed, { ...variables, ...more }),
    watch: () => rig.engine.ask('watchBranch', firstRun(), true, variables),
    watched: () => readWatch(state, firstRun()),
    log: (format: string, ...args: string[]) => git(rig.root, 'log', `--format=${format}`, ...args),
  });
}
