// What one to-do costs the engine, in plans of very different sizes.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../support/scratch';
import type { Row } from './measure';
import { type ScriptedRun, withScriptedRun } from './scripted-run';

/** The first landings include the engine's start, and the last of a small plan its end. */
const [FROM, TO] = [3, 16];

const script: ScriptedRun['script'] = async ({ news, agent, tool, vis }) => {
  const n = /vis todo done (\d+)/.exec(news)?.[1];
  await tool(() => writeFiles(agent.launch.cwd, { [`${n}.txt`]: '' }));
  await vis(`todo done ${n}`, 'did');
};

function measure(size: number) {
  const options = () => ({ check: 'true' });
  return withScriptedRun({ size, options, script }, async ({ home, engine, reaches }) => {
    const after = async (count: number) => {
      await reaches(({ jobs }) => jobs.filter(({ landed }) => landed).length >= count);
      const gits = readFileSync(join(home, 'git.log'), 'utf8').match(/^\S+ \S+ +start /gm)!.length;
      return { ...(await engine.used()), gits };
    };
    const [from, to] = [await after(FROM), await after(TO)];
    return {
      cpuMs: (to.cpuMs - from.cpuMs) / (TO - FROM),
      gits: (to.gits - from.gits) / (TO - FROM),
      bytes: (to.bytes - from.bytes) / (TO - FROM),
    };
  });
}

export async function run(): Promise<Row[]> {
  const [small, large] = [await measure(20), await measure(2000)];
  const row = (what: string, key: 'cpuMs' | 'bytes', shown: (value: number) => string): Row => {
    const ratio = large[key] / small[key];
    return {
      what: `${what} per to-do, in a plan of 2,000 beside one of 20`,
      measured: `${ratio.toFixed(2)} × (${shown(large[key])}, ${shown(small[key])})`,
      goal: { text: 'flat, within 1.5 ×', met: ratio <= 1.5 },
    };
  };
  return [
    row('Bytes that the engine writes', 'bytes', (bytes) => `${(bytes / 1000).toFixed(0)} kB`),
    row('The engine’s own CPU', 'cpuMs', (ms) => `${ms.toFixed(0)} ms`),
    {
      what: 'Git processes per to-do',
      measured: small.gits.toFixed(0),
      goal: { text: 'at most 15', met: small.gits <= 15 },
    },
  ];
}
