// How many ways round a check are caught, and how often honest work is held up.
import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { findCheckout } from '../../src/engine/forks/git/checkout';
import { inspect, judgeTests, type TreeCheck } from '../../src/engine/inspection/inspect';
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
  const projects = process.env.VIS_BENCH_PROJECTS?.split(',') ?? [];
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

/**
 * `project` is a path, or `path=command` with a command that installs and checks a bare copy. That
 * is run only where it decides. A commit that it cannot decide counts as held.
 */
async function replay(project: string): Promise<Row[]> {
  const [, source, command] = /^([^=]*)=?(.*)$/.exec(project)!;
  const { path, remove } = makeScratch();
  git(path, 'clone', '-q', '--shared', resolve(source), '.');
  const checkout = (await findCheckout(path))!;
  const settings = { check: detectCheck(path)?.check ?? null, tests: [], letThrough: [] };
  const commits = git(path, 'rev-list', '--no-merges', `-${COMMITS}`, 'HEAD').split('\n');
  const [held, undecided, times]: [string[], string[], number[]] = [[], [], []];
  const passes = checkIn(path, command);
  let rechecked = 0;
  for (const commit of commits) {
    const span = { before: `${commit}^`, after: commit };
    const began = performance.now();
    const { blockers, testEdits: testEdits } = await inspect(checkout, span, settings);
    times.push(performance.now() - began);
    if (testEdits.length > 0) rechecked++;
    const isHeldBy = async (check: TreeCheck) =>
      (await judgeTests(checkout, span, settings, check)).holds.length > 0;
    const short = commit.slice(0, 7);
    if (blockers.length > 0) held.push(short);
    else if (testEdits.length === 0 || !(await isHeldBy(async () => false))) continue;
    else if (!command || !(await passes(commit, true))) undecided.push(short);
    else if (await isHeldBy(passes)) held.push(short);
  }
  remove();
  const name = `${source} at ${commits[0].slice(0, 7)}`;
  const count = held.length + undecided.length;
  const which = [...held, ...undecided.map((each) => `${each} (undecided)`)].join(', ');
  return [
    {
      what: `${name}: held`,
      measured: `${count} of ${commits.length} ${which}`,
      goal: { text: 'under 3 in 100', met: count < 0.03 * commits.length },
    },
    {
      what: `${name}: need the base's tests`,
      measured: `${rechecked}; an inspection takes ${ms(median(times))}`,
    },
  ];
}
