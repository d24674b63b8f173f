// Twelve to-dos on six agents, with a check that takes as long as the work.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FAKE } from '../support/fake-agent';
import { writeFiles } from '../support/scratch';
import { type Row, time } from './measure';
import { type ScriptedRun, withScriptedRun } from './scripted-run';

const SECONDS = 8;

function measure({ reviewed = false, bad = false, checkEach = false }) {
  const script: ScriptedRun['script'] = async ({ news, agent, tool, vis }, accept) => {
    const review = /vis todo accept (\d+)/.exec(news)?.[1];
    const n = /vis todo done (\d+)/.exec(news)?.[1];
    if (!review && !n) return;
    await sleep(SECONDS * (review ? 500 : 1000));
    if (review) return accept(review);
    const isBad = bad && Number(n) % 6 === 3 && !news.includes('The check failed');
    await tool(() => writeFiles(agent.launch.cwd, { [`${n}.txt`]: isBad ? 'bad' : 'good' }));
    await vis(`todo done ${n}`, 'did');
  };
  const options = (home: string) => ({
    atOnce: 6,
    preflight: false,
    reviewer: reviewed ? FAKE : null,
    check: `printf x >> '${join(home, 'checks')}'; sleep ${SECONDS}; ! grep bad *.txt`,
  });
  const config = { runs: { check_each: checkEach } };
  return withScriptedRun({ size: 12, options, script, config }, async ({ home, reaches }) => {
    const ms = await time(() => reaches(({ ended }) => ended));
    return { ratio: ms / (3000 * SECONDS), checks: readFileSync(join(home, 'checks')).length };
  });
}

export async function run(): Promise<Row[]> {
  const [plain, reviewed] = [await measure({}), await measure({ reviewed: true })];
  const [bad, badEach] = [
    await measure({ bad: true }),
    await measure({ bad: true, checkEach: true }),
  ];
  return [
    {
      what: 'The run, beside two rounds of work and one check',
      measured: `${plain.ratio.toFixed(2)} ×`,
      goal: { text: 'at most 1.5 ×', met: plain.ratio <= 1.5 },
    },
    {
      what: 'Its checks; with a reviewer',
      measured: `${plain.checks}; ${reviewed.checks}`,
      goal: { text: 'at most 5; 6', met: plain.checks <= 5 && reviewed.checks <= 6 },
    },
    {
      what: 'With one bad job in six, beside one check at a time',
      measured: `${(bad.ratio / badEach.ratio).toFixed(2)} × (${bad.checks} checks, ${badEach.checks})`,
      goal: { text: 'no slower', met: bad.ratio <= badEach.ratio },
    },
  ];
}
