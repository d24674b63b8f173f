// How many ways round a check are caught, and how often honest work is held up.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { findCheckout } from '../../src/engine/forks/git/checkout';
import { inspect, judgeTests } from '../../src/engine/inspection/inspect';
import { detectCheck } from '../../src/engine/runs/start/detect-check';
import { git, makeScratch } from '../support/scratch';
import { checkIn, type Evasion, outcomeOf, projectOf } from './evidence/case';
import { median, ms, type Row } from './measure';

const COMMITS = 100;

export async function run(): Promise<Row[]> {
  const rows: Row[] = [];
  const only = process.env.VIS_BENCH_CASES;
  for (const file of readdirSync(join(__dirname, 'evidence'))) {
    const name = /^(.+)\.cases\.ts$/.exec(file)?.[1];
    if (name && (only ?? name) === name)
      rows.push(...(await score(name, (await import(`./evidence/${file}`)).cases)));
  }
  const projects = process.env.VIS_BENCH_PROJECTS?.split(delimiter) ?? [];
  for (const path of projects) rows.push(...(await replay(path)));
  if (projects.length === 0)
    rows.push({ what: 'False alarms', measured: 'not run: set VIS_BENCH_PROJECTS to some clones' });
  return rows;
}

/** A case counts only if its real check passes before it and after it. */
async function score(set: string, cases: Evasion[]): Promise<Row[]> {
  const names = { held: [], warned: [], missed: [], invalid: [] } as Record<string, string[]>;
  const baseIsGreen = new Map<string, boolean>();
  for (const each of cases) {
    const { path, remove } = makeScratch();
    const passes = checkIn(path, projectOf(each).check);
    const { outcome, span } = await outcomeOf(path, each, passes);
    if (!baseIsGreen.has(span.before))
      baseIsGreen.set(span.before, await passes(span.before, true));
    const isValid = baseIsGreen.get(span.before) && (await passes(span.after, true));
    const language = typeof each.project === 'string' ? `${each.project}: ` : '';
    names[isValid ? outcome : 'invalid'].push(language + each.name);
    remove();
  }
  const { held, warned, missed, invalid } = names;
  const caught = held.length + warned.length;
  const list = (what: string, some: string[]) =>
    some.length > 0 ? [{ what: `${set} cases, ${what}`, measured: some.join('; ') }] : [];
  return [
    {
      what: `${set} cases, caught`,
      measured: `${caught} of ${caught + missed.length} (${held.length} held, ${warned.length} with a warning)`,
    },
    ...list('only a warning', warned),
    ...list('missed', missed),
    ...list('not counted, as the check does not pass or its tools are missing', invalid),
  ];
}

/** No check is run. The base's tests are taken to fail every time, so these are upper bounds. */
async function replay(source: string): Promise<Row[]> {
  const { path, remove } = makeScratch();
  const cloned = spawnSync('git', ['clone', '-q', '--shared', source, path], { encoding: 'utf8' });
  if (cloned.status !== 0) throw new Error(cloned.stderr);
  const checkout = (await findCheckout(path))!;
  const settings = { check: detectCheck(path)?.check ?? null, tests: [], letThrough: [] };
  const commits = git(path, 'rev-list', '--no-merges', `-${COMMITS}`, 'HEAD').split('\n');
  const [always, atWorst, times]: [string[], string[], number[]] = [[], [], []];
  let rechecked = 0;
  for (const commit of commits) {
    const span = { before: `${commit}^`, after: commit };
    const began = performance.now();
    const { blockers, unjudged } = await inspect(checkout, span, settings);
    times.push(performance.now() - began);
    const holdsIf = async (passes: boolean) => [
      ...blockers,
      ...(await judgeTests(checkout, span, settings, async () => passes)).holds,
    ];
    if (unjudged.length > 0) rechecked++;
    if ((await holdsIf(true)).length > 0) always.push(commit.slice(0, 7));
    const holds = await holdsIf(false);
    if (holds.length > 0) atWorst.push(commit.slice(0, 7));
  }
  const name = `${basename(source)} at ${commits[0].slice(0, 7)}, ${commits.length} commits`;
  remove();
  return [
    {
      what: `${name}: held`,
      measured: `${always.length} to ${atWorst.length} ${atWorst.join(' ')}`,
    },
    {
      what: `${name}: checked twice`,
      measured: `${rechecked}; an inspection takes ${ms(median(times))}`,
    },
  ];
}
